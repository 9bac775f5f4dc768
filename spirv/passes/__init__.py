"""One rewrite per file. `chipstar.spirv.pipeline` gives their order."""
