"""Builds other people's programs from the recipes in ports/, for ChCore or for Linux."""
