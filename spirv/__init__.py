"""Read, analyse, rewrite and write SPIR-V for a described target. Knows no driver."""
