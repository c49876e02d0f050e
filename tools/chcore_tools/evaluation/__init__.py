"""`chcore eval`: the boots that measure, and the tables, plots and pages made from a result."""
