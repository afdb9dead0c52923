"""Drives bench/programs/emit.c with each recorder, and checks what it recorded."""
