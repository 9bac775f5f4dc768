// Hopper's asynchronous copies and products, as PTX that the pipeline passes on to the driver.
//
// The sums are registers that the PTX declares by name, since no value could hold so many. What
// only sm_90a has stands in comments, which backends/opencl/ptx_edits.py takes away.
#pragma once

#include "numbers.h"

#define PTX_FUNCTION __attribute__((device, convergent, nomerge, nothrow))
#define PTX(text) __asm__("__chip_internal_0 ptx! " text)
#define SM_90A(text) "/*sm_90a " text " sm_90a*/"

// Sums are named by a letter for each 16, and a number.
#define ALL_GROUPS(X) X(a) X(b) X(c) X(d) X(e) X(f) X(g) X(h)
#define EACH_SUM(X, g)                                                                             \
  X(g, 0)                                                                                          \
  X(g, 1)                                                                                          \
  X(g, 2)                                                                                          \
  X(g, 3)                                                                                          \
  X(g, 4)                                                                                          \
  X(g, 5) X(g, 6) X(g, 7) X(g, 8) X(g, 9) X(g, 10) X(g, 11) X(g, 12) X(g, 13) X(g, 14) X(g, 15)
#define SUM(g, n) "sum_" #g #n
#define DECLARED(g) ".reg .f32 sum_" #g "<16>; "
#define CLEARED_SUM(g, n) "mov.f32 " SUM(g, n) ", 0f00000000; "
#define CLEARED(g) EACH_SUM(CLEARED_SUM, g)
#define READ_SUM(g, n) "mov.f32 %" #n ", " SUM(g, n) "; "
#define LISTED(g)                                                                                     \
  SUM(g, 0)                                                                                           \
  "," SUM(g, 1) "," SUM(g, 2) "," SUM(g, 3) "," SUM(g, 4) "," SUM(g, 5) "," SUM(g, 6) "," SUM(        \
      g,                                                                                              \
      7) "," SUM(g,                                                                                   \
                 8) "," SUM(g,                                                                        \
                            9) "," SUM(g,                                                             \
                                       10) "," SUM(g,                                                 \
                                                   11) "," SUM(g,                                     \
                                                               12) "," SUM(g,                         \
                                                                           13) "," SUM(g,             \
                                                                                       14) "," SUM(g, \
                                                                                                   15)
#define LISTED_128 LISTED(a) "," LISTED(b) "," LISTED(c) "," LISTED(d)
#define LISTED_256 LISTED_128 "," LISTED(e) "," LISTED(f) "," LISTED(g) "," LISTED(h)

typedef float SixteenSums __attribute__((vector_size(64)));

PTX_FUNCTION void declare_sums() PTX(ALL_GROUPS(DECLARED) ALL_GROUPS(CLEARED));
#define READER(g) PTX_FUNCTION SixteenSums read_sums_##g() PTX(EACH_SUM(READ_SUM, g));
ALL_GROUPS(READER)

// Gives the address of 4 stages of 48 KiB, and of 1 KiB more with which to align them.
PTX_FUNCTION unsigned declare_stages()
    PTX(".shared .align 16 .b8 hopper_stages[197632]; mov.u32 %0, hopper_stages;");

// Reads so many bytes, and fills up to 16 with zeros.
PTX_FUNCTION void start_copy(unsigned shared, unsigned long global, unsigned bytes)
    PTX("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;");
PTX_FUNCTION void end_copy_group() PTX("cp.async.commit_group;");
PTX_FUNCTION void await_all_copy_groups_but_one()
    PTX("cp.async.wait_group 1; fence.proxy.async.shared::cta;");
PTX_FUNCTION void await_copies() PTX("cp.async.wait_all;");

PTX_FUNCTION void begin_product_group() PTX(SM_90A("wgmma.fence.sync.aligned;"));
PTX_FUNCTION void end_product_group() PTX(SM_90A("wgmma.commit_group.sync.aligned;"));
PTX_FUNCTION void await_all_product_groups_but_one()
    PTX(SM_90A("wgmma.wait_group.sync.aligned 1;"));
PTX_FUNCTION void await_products() PTX(SM_90A("wgmma.wait_group.sync.aligned 0;"));

// Four warps add to their sums the product of 64 by 16 and 16 by n, from the stages. An operand
// is `turned` if k is not the direction in which its elements are neighbours.
template <int n, class In, bool first_turned, bool second_turned> struct GroupProduct;
#define PRODUCT(n, In, type, first_turned, second_turned)                                          \
  template <> struct GroupProduct<n, In, first_turned, second_turned> {                            \
    static PTX_FUNCTION void start(unsigned long first, unsigned long second)                      \
        PTX(SM_90A("wgmma.mma_async.sync.aligned.m64n" #n "k16.f32." type "." type " {" LISTED_##n \
                   "}, %0, %1, 1, 1, 1, " #first_turned ", " #second_turned ";"));                 \
  };
#define PRODUCTS(n, In, type)                                                                      \
  PRODUCT(n, In, type, 0, 0)                                                                       \
  PRODUCT(n, In, type, 0, 1) PRODUCT(n, In, type, 1, 0) PRODUCT(n, In, type, 1, 1)
PRODUCTS(128, Half, "f16")
PRODUCTS(256, Half, "f16")
PRODUCTS(128, Bfloat, "bf16")
PRODUCTS(256, Bfloat, "bf16")
