"""Writing a module as SPIR-V or as OpenCL C."""
