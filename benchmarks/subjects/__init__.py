"""The faces that the benchmarks measure, with their true landmarks."""
