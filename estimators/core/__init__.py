"""What every estimator stands on."""
