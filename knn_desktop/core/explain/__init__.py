"""Why an answer or a model is as it is."""
