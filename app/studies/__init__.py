"""Claims from the literature, each with an experiment that tests it and the checks that evaluate the results."""
