<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-knn-project">
    <comment>kNN Desktop project</comment>
    <icon name="knn-desktop"/>
    <glob pattern="*.knn"/>
  </mime-type>
  <mime-type type="text/x-arff">
    <comment>ARFF table</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.arff"/>
  </mime-type>
  <mime-type type="application/vnd.apache.parquet">
    <comment>Parquet table</comment>
    <glob pattern="*.parquet"/>
  </mime-type>
  <mime-type type="application/x-stata-dta">
    <comment>Stata table</comment>
    <glob pattern="*.dta"/>
  </mime-type>
  <mime-type type="application/x-sas-data">
    <comment>SAS table</comment>
    <glob pattern="*.sas7bdat"/>
  </mime-type>
  <mime-type type="text/tab-separated-values">
    <glob pattern="*.tab"/>
  </mime-type>
</mime-info>
