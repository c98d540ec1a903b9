"""What a review delivers: the corrected map, the accuracy report, and simulations of both."""
