"""The SPIR-V operand tables, and their generator."""
