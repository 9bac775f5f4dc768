"""SPIR-V as an object graph, in a normal form that keeps passes short.

Instructions keep their SPIR-V names without "Op". The differences from the binary form:

- Pointers have no pointee type. All address arithmetic is `Offset`, in bytes.
- Pointers are generic until the address-spaces pass.
- OpenCL.std instructions are `ocl.<name>`, our intrinsics `chip.<name>`, LLVM's `llvm.<name>`,
  and inline assembly `ptx <text>`, or `ptx! <text>` if it has effects.
- Undefined values are zero.
"""
