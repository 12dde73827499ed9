"""The one path for options, which the command, scripts and the window's copied command share.

    declarations   names every option once; those for reading are the fields of `ReadOptions`
    request        holds the options that one command or one call of `load` was given
    applying       applies a request to a document, with the rules between the model's options
    columns        applies the column options, and finds those that give a table
    plans          applies the evaluation options, and finds those that give a plan
    aims           names the score to judge by

The first two import no numpy, so that `knn --help` can use them.
"""
