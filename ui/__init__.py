"""Menus and layer styles."""
