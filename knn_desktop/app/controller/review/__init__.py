"""The results and commands of the Review tab."""
