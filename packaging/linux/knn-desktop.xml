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
  <mime-type type="text/tab-separated-values">
    <glob pattern="*.tab"/>
  </mime-type>
</mime-info>
