"""Review units and the policies that rank them."""
