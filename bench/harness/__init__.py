"""What every group of benchmarks needs: programs, pairs of runs, and the table."""
