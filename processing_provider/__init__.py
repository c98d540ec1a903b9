"""The Processing provider, with one thin file per algorithm."""
