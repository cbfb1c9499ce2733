#include "replay/stand_ins/device/graph_edges.hpp"
#include "replay/stand_ins/device/graph_launch.hpp"

#include <algorithm>

using namespace nodetwin::live;

namespace {

/// Nodes are paired in the order in which they were made, and so are their edges.
cudaGraphExecUpdateResultInfo compare_graphs(const CUgraph_st& old, const CUgraph_st& fresh) {
  if (old.nodes.size() != fresh.nodes.size())
    return {cudaGraphExecUpdateErrorTopologyChanged, nullptr, nullptr};
  for (const auto& node : fresh.nodes) {
    const CUgraphNode_st& paired = *old.nodes[node->index];
    if (!std::ranges::equal(paired.after, node->after, {}, &CUgraphNode_st::index, &CUgraphNode_st::index))
      return {cudaGraphExecUpdateErrorTopologyChanged, node.get(), nullptr};
    if (paired.operation.node_type() != node->operation.node_type())
      return {cudaGraphExecUpdateErrorNodeTypeChanged, node.get(), nullptr};
    if (node->operation.child == nullptr)
      continue;
    const cudaGraphExecUpdateResultInfo inner = compare_graphs(*paired.operation.child, *node->operation.child);
    if (inner.result != cudaGraphExecUpdateSuccess)
      return inner;
  }
  return {cudaGraphExecUpdateSuccess, nullptr, nullptr};
}

std::vector<CUgraphNode_st*> all_nodes(const CUgraph_st& graph) {
  std::vector<CUgraphNode_st*> nodes(graph.nodes.size());
  std::ranges::transform(graph.nodes, nodes.begin(), [](const auto& node) { return node.get(); });
  return nodes;
}

} // namespace

extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* pGraph, unsigned flags) {
  return api([&](Api&) {
    Api::require(pGraph != nullptr && flags == 0);
    *pGraph = new CUgraph_st;
  });
}
cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return api([&](Api&) { delete &out(graph); });
}

cudaError_t cudaGraphClone(cudaGraph_t* pGraphClone, cudaGraph_t originalGraph) {
  return api([&](Api&) {
    Api::require(pGraphClone != nullptr && originalGraph != nullptr);
    *pGraphClone = new CUgraph_st;
    (*pGraphClone)->add_graph(*originalGraph, {});
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* numNodes) {
  return api([&](Api&) { list_nodes(all_nodes(out(graph)), nodes, numNodes); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* pRootNodes, std::size_t* pNumRootNodes) {
  return api([&](Api&) {
    std::vector<CUgraphNode_st*> roots = all_nodes(out(graph));
    std::erase_if(roots, [](const CUgraphNode_st* node) { return !node->after.empty(); });
    list_nodes(roots, pRootNodes, pNumRootNodes);
  });
}

#if CUDART_VERSION >= 13000
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* edgeData, std::size_t numDependencies) {
  return api([&](Api& call) { add_dependencies(call, graph, from, to, edgeData, numDependencies); });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              cudaGraphEdgeData* edgeData, std::size_t* numEdges) {
  return api([&](Api&) { list_edges(graph, from, to, edgeData, numEdges); });
}
#endif

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* pGraphExec, cudaGraph_t graph, unsigned long long /*flags*/) {
  return api([&](Api& call) {
    Api::require(pGraphExec != nullptr);
    call.begin_immediate_call();
    in_order(out(graph));
    *pGraphExec = new CUgraphExec_st{.end_event = call.new_event_id()};
    (*pGraphExec)->graph.add_graph(*graph, {});
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* pGraphExec, cudaGraph_t graph, unsigned long long flags) {
  return cudaGraphInstantiate(pGraphExec, graph, flags);
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t hGraphExec, cudaGraph_t hGraph,
                                cudaGraphExecUpdateResultInfo* resultInfo) {
  return api([&](Api&) {
    out(resultInfo) = compare_graphs(out(hGraphExec).graph, out(hGraph));
    Api::require(resultInfo->result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
    hGraphExec->graph.nodes.clear();
    hGraphExec->graph.add_graph(*hGraph, {});
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
  return api([&](Api& call) {
    call.begin_immediate_call();
    delete &out(graphExec);
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t graphExec, cudaStream_t stream) {
  return api([&](Api& call) {
    out(graphExec);
    call.running_stream(named(stream));
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
  return api([&](Api& call) { launch_graph(call, out(graphExec), call.running_stream(named(stream))); });
}
}
