"""MuJoCo's side of each case, in a module for each file of tests."""
