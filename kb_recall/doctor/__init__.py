"""The checks of `recall doctor`."""
