// Edges, clones, children, updates, replay, and what graphs own.
#include "harness/graphs.h"

#include <deque>
#include <fstream>
#include <sstream>
#include <unistd.h>

CASE(every_launch_does_the_work_once) {
  Buffer<> x;
  Graph graph;
  graph.add({x, x, 1});
  Exec exec(graph);
  for (int want : {1, 4, 13, 40}) exec.run(), EQUAL(x.at(), want);
}

CASE(edges_decide_the_order_and_can_be_listed_and_removed) {
  Buffer<> x;
  Graph graph, other;
  Node c = graph.add({x, x, 3}), b = graph.add({x, x, 2}), a = graph.add({x, x, 1, slow});
  Node from[] = {a, b, c}, to[] = {b, c, a}, foreign = other.add(hipGraphAddEmptyNode, {});
  OK(hipGraphAddDependencies(graph, from, to, 2));
  Exec(graph).run();
  EQUAL(x.at(), 18);
  CHECK(Graph::list(hipGraphGetRootNodes, graph.handle) == Nodes{a});
  CHECK(Graph::list(hipGraphNodeGetDependencies, b) == Nodes{a});
  CHECK(Graph::list(hipGraphNodeGetDependentNodes, b) == Nodes{c});
  Node starts[3] = {c, c, c}, ends[3] = {a, a, a};
  size_t room = 3;
  OK(hipGraphGetEdges(graph, starts, ends, &room));
  CHECK(room == 2 && starts[0] == b && ends[0] == c && starts[1] == a && !starts[2] && !ends[2]);

  FAILS(hipGraphAddDependencies(graph, from + 1, to + 1, 2), invalid); // b -> c exists
  FAILS(hipGraphAddDependencies(graph, &a, &a, 1), invalid);
  FAILS(hipGraphAddDependencies(graph, &a, &foreign, 1), invalid);
  FAILS(hipGraphRemoveDependencies(graph, from, to, 3), invalid);
  EQUAL(graph.edges(), 2);

  OK(hipGraphAddDependencies(graph, &c, &a, 1));
  hipGraphExec_t exec;
  char log[64];
  FAILS(hipGraphInstantiate(&exec, graph, nullptr, log, sizeof log), invalid);
  CHECK(strstr(log, "cycle"));
  OK(hipGraphRemoveDependencies(graph, &a, &b, 1));
  OK(hipGraphDestroyNode(c));
  CHECK(graph.edges() == 0 && graph.nodes() == (Nodes{b, a}));
}

CASE(stale_null_and_foreign_handles_are_errors) {
  hipGraph_t graph;
  hipGraphExec_t exec;
  Node node;
  hipGraphNodeType type;
  FAILS(hipGraphCreate(&graph, 1), invalid);
  OK(hipGraphCreate(&graph, 0));
  OK(hipGraphAddEmptyNode(&node, graph, nullptr, 0));
  FAILS(hipGraphAddEmptyNode(&node, graph, nullptr, 1), invalid);
  FAILS(hipGraphAddEmptyNode(&node, graph, &node, size_t(1) << 50), invalid);
  FAILS(hipGraphInstantiateWithFlags(&exec, graph, hipGraphInstantiateFlagDeviceLaunch), invalid);
  OK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  FAILS(hipGraphLaunch((hipGraphExec_t)graph, nullptr), invalid);
  OK(hipGraphDestroy(graph));
  OK(hipGraphLaunch(exec, nullptr));
  OK(hipGraphExecDestroy(exec));
  FAILS(hipGraphDestroy(graph), invalid);
  FAILS(hipGraphNodeGetType(node, &type), invalid);
  FAILS(hipGraphLaunch(exec, nullptr), invalid);
  FAILS(hipGraphExecDestroy(nullptr), invalid);
}

CASE(clones_children_and_instantiations_are_copies) {
  Buffer<> x;
  Graph inner, outer;
  Node original = inner.add({x, x, 1}), twin;
  Node child = outer.add(hipGraphAddChildGraphNode, {outer.add({x, x, 5, slow})}, inner.handle);
  outer.add({x, x, 0}, {child});
  hipGraph_t made, embedded;
  OK(hipGraphClone(&made, outer));
  Graph clone(made);
  Exec before(outer);
  OK(hipGraphKernelNodeSetParams(original, Step{x, x, 100}));
  OK(hipGraphChildGraphNodeGetGraph(child, &embedded));
  FAILS(hipGraphDestroy(embedded), hipErrorIllegalState);
  OK(hipGraphNodeFindInClone(&twin, original, embedded));
  FAILS(hipGraphNodeFindInClone(&twin, original, clone), invalid);
  OK(hipGraphKernelNodeSetParams(twin, Step{x, x, 2}));
  auto result = [&](const Exec& exec) {
    OK(hipMemset(x, 0, 4));
    return exec.run(), x.at();
  };
  EQUAL(result(before), 48);
  EQUAL(result(Exec(clone)), 48);
  EQUAL(result(Exec(outer)), 51);
  OK(hipGraphExecKernelNodeSetParams(before, twin, Step{x, x, 3}));
  EQUAL(result(before), 54);
  OK(hipGraphExecChildGraphNodeSetParams(before, child, inner));
  EQUAL(result(before), 345);
  FAILS(hipGraphExecChildGraphNodeSetParams(before, child, outer), invalid);
}

CASE(an_update_takes_everything_or_nothing) {
  Buffer<> x(2);
  int host;
  Stream stream;
  auto work = [&](int add, int ending) {
    return [&, add, ending] {
      step<<<1, 1, 0, stream>>>(x, x + 1, add, 0);
      if (ending == 1) OK(hipMemcpyAsync(&host, x, 4, hipMemcpyDeviceToHost, stream));
      if (ending == 2) OK(hipMemcpyAsync(x, &host, 4, hipMemcpyHostToDevice, stream));
      if (ending == 3) OK(hipMemsetAsync(x, 0, 4, stream));
    };
  };
  Exec exec{Graph(stream, work(1, 1))};
  Node culprit;
  hipGraphExecUpdateResult result;
  OK(hipGraphExecUpdate(exec, Graph(stream, work(2, 1)), &culprit, &result));
  CHECK(result == hipGraphExecUpdateSuccess && !culprit);
  for (auto [ending, why] : {std::pair{0, hipGraphExecUpdateErrorTopologyChanged},
                             {2, hipGraphExecUpdateErrorParametersChanged},
                             {3, hipGraphExecUpdateErrorNodeTypeChanged}}) {
    Graph graph(stream, work(9, ending));
    FAILS(hipGraphExecUpdate(exec, graph, &culprit, &result), hipErrorGraphExecUpdateFailure);
    CHECK(result == why && culprit == (ending ? graph.nodes()[1] : nullptr));
  }
  Graph unordered(stream, work(9, 1));
  OK(hipGraphRemoveDependencies(unordered, &unordered.nodes()[0], &unordered.nodes()[1], 1));
  FAILS(hipGraphExecUpdate(exec, unordered, &culprit, &result), hipErrorGraphExecUpdateFailure);
  EQUAL(result, hipGraphExecUpdateErrorTopologyChanged);
  exec.run();
  EQUAL(host, 2);
}

CASE(queued_launches_keep_their_parameters_and_outlive_the_executable) {
  Buffer<> x;
  Stream stream;
  Hold hold(stream);
  {
    Graph graph;
    Node node = graph.add({x, x, 1}), empty = graph.add(hipGraphAddEmptyNode, {});
    Exec exec(graph);
    unsigned enabled = 1;
    OK(hipGraphUpload(exec, stream));
    OK(hipGraphLaunch(exec, stream));
    OK(hipGraphNodeSetEnabled(exec, node, 0));
    OK(hipGraphExecKernelNodeSetParams(exec, node, Step{x, x, 7}));
    OK(hipGraphLaunch(exec, stream));
    OK(hipGraphNodeGetEnabled(exec, node, &enabled));
    EQUAL(enabled, 0);
    OK(hipGraphNodeSetEnabled(exec, node, 1));
    OK(hipGraphLaunch(exec, stream));
    FAILS(hipGraphNodeSetEnabled(exec, empty, 0), invalid);
    FAILS(hipGraphNodeSetEnabled(exec, graph.add({x, x, 1}), 0), invalid);
  }
  hold.release();
  EQUAL(x.at(), 10);
}

CASE(launches_of_one_executable_never_overlap) {
  Buffer<> x(2);
  Stream one(hipStreamNonBlocking), two(hipStreamNonBlocking);
  Graph graph;
  graph.add({x, x + 1, 1, slow}, {graph.add({x + 1, x, 1})});
  Exec exec(graph);
  OK(hipGraphLaunch(exec, one));
  OK(hipGraphLaunch(exec, one)); // repeated by the C library, which leaves no marker
  Hold unrelated(one);
  exec.run(two);
  EQUAL(x.at(), 364);
}

CASE(many_executables_take_turns_on_one_stream) {
  Buffer<> x;
  Stream stream;
  std::deque<Exec> execs;
  for (int add = 0; add < 11; ++add)
    execs.emplace_back(Graph(stream, [&] { step<<<1, 1, 0, stream>>>(x, x, add, 0); }));
  unsigned want = 0;
  for (int turn = 0; turn < 100; ++turn) {
    int chosen = turn % 2 ? turn % 11 : turn % 3;
    OK(hipGraphLaunch(execs[chosen], stream));
    want = 3 * want + chosen;
  }
  hipGraphExec_t stale = execs[0];
  OK(hipGraphLaunch(stale, stream));
  execs.clear();
  FAILS(hipGraphLaunch(stale, stream), invalid);
  EQUAL(x.at(), int(3 * want));
}

CASE(instantiation_reports_through_its_parameters) {
  Graph graph;
  hipGraphExec_t exec;
  hipGraphInstantiateParams given{};
  given.flags = hipGraphInstantiateFlagUpload | hipGraphInstantiateFlagAutoFreeOnLaunch;
  OK(hipGraphInstantiateWithParams(&exec, graph, &given));
  unsigned long long flags = 0;
  OK(hipGraphExecGetFlags(exec, &flags));
  CHECK(given.result_out == hipGraphInstantiateSuccess && flags == 1);
  OK(hipGraphExecDestroy(exec));
  given.flags = 64;
  FAILS(hipGraphInstantiateWithParams(&exec, graph, &given), invalid);
  EQUAL(given.result_out, hipGraphInstantiateError);
}

__global__ void follow(int** chain, int add) {
  if (add < 0) __builtin_trap();
  **chain += add;
}

CASE(replay_follows_new_allocations_streams_and_limits) {
  Buffer<int*> chain;
  Stream one, two;
  Exec exec{Graph(one, [&] { follow<<<1, 1, 0, one>>>(chain, 2); })};
  Exec faulty{Graph(one, [&] { follow<<<1, 1, 0, one>>>(chain, -1); })};
  for (int round = 0; round < 3; ++round) {
    Buffer<> x(1 << round * 8);
    OK(hipMemcpy(chain, &x.data, 8, hipMemcpyHostToDevice));
    exec.run(one), exec.run(one), exec.run(two);
    EQUAL(x.at(), 6);
    for (int again = 0; again < 2; ++again) {
      OK(hipGraphLaunch(faulty, one));
      FAILS(hipStreamSynchronize(one), hipErrorLaunchFailure);
      OK(hipDeviceSetLimit(hipLimitPrintfFifoSize, (1 + round + again) << 16));
    }
  }
}

CASE(managed_memory_reaches_kernels_and_host_nodes) {
  if (!unified()) return;
  int* x;
  OK(hipMallocManaged(&x, 4));
  Graph graph;
  hipHostNodeParams twice{[](void* data) { *(int*)data *= 2; }, x};
  graph.add({x, x, 1}, {graph.add(hipGraphAddHostNode, {graph.add({x, x, 1, slow})}, &twice)});
  Exec exec(graph);
  for (int start : {0, 1}) *x = start, exec.run(), EQUAL(*x, 18 * start + 7);
  OK(hipFree(x));
}

CASE(a_launch_that_names_freed_memory_queues_nothing) {
  Buffer<> x;
  int* doomed;
  OK(hipMalloc(&doomed, 4));
  Graph graph;
  graph.add(hipGraphAddMemcpyNode1D, {graph.add({x, x, 1})}, doomed, x.data, 4,
            hipMemcpyDeviceToDevice);
  Exec exec(graph);
  exec.run();
  OK(hipFree(doomed));
  FAILS(hipGraphLaunch(exec, nullptr), invalid);
  EQUAL(x.at(), 1);
}

CASE(a_user_object_lives_until_its_last_launch_is_done) {
  std::atomic<int> destroyed{0};
  hipUserObject_t object;
  FAILS(hipUserObjectCreate(&object, &destroyed, count_call, 0, 1), invalid);
  OK(hipUserObjectCreate(&object, &destroyed, count_call, 1, hipUserObjectNoDestructorSync));
  OK(hipUserObjectRetain(object, 2));
  Stream stream;
  Hold hold(stream);
  {
    Graph graph;
    OK(hipGraphRetainUserObject(graph, object, 1, hipGraphUserObjectMove));
    OK(hipGraphRetainUserObject(graph, object, 4, 0));
    OK(hipUserObjectRelease(object, 2));
    OK(hipGraphReleaseUserObject(graph, object, 4));
    OK(hipGraphLaunch(Exec(graph), stream));
  }
  EQUAL(destroyed, 0);
  hold.release();
  for (int naps = 0; naps < 10000 && !destroyed; ++naps) usleep(1000);
  EQUAL(destroyed, 1);
  FAILS(hipUserObjectRetain(object, 1), invalid);
}

CASE(dot_output_names_nodes_edges_and_children) {
  Buffer<> x;
  Graph inner, graph;
  inner.add({x, x, 1});
  graph.add(hipGraphAddChildGraphNode, {graph.add(hipGraphAddEmptyNode, {})}, inner.handle);
  char path[] = "/tmp/graph-XXXXXX";
  close(mkstemp(path));
  auto has = [&](unsigned flags, const char* part) {
    OK(hipGraphDebugDotPrint(graph, path, flags));
    std::stringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str().find(part) != std::string::npos;
  };
  CHECK(has(0, "node_0 -> node_1;") && has(0, "node_1_0 [label=\"KERNEL\\nstep\"]"));
  CHECK(!has(0, "grid") && has(hipGraphDebugDotFlagsKernelNodeParams, "grid (1, 1, 1)"));
  CHECK(has(hipGraphDebugDotFlagsVerbose, "node 0x") && has(hipGraphDebugDotFlagsVerbose, "_Z4step"));
  unlink(path);
  FAILS(hipGraphDebugDotPrint(graph, "", 0), hipErrorOperatingSystem);
}
