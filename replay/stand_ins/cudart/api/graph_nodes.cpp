#include "replay/stand_ins/device/graph_edges.hpp"

using namespace nodetwin::live;

namespace {

Operation kernel_node(Api& call, const cudaKernelNodeParams* kernel) {
  const cudaKernelNodeParams& launch = out(kernel);
  return call.launch(launch.func, launch.gridDim, launch.blockDim, launch.sharedMemBytes, launch.kernelParams);
}

Operation memset_node(Api& call, const cudaMemsetParams* memset) {
  const unsigned bytes = out(memset).elementSize;
  Api::require(bytes == 1 || bytes == 2 || bytes == 4);
  Api::require(reinterpret_cast<std::uintptr_t>(memset->dst) % bytes == 0);
  return call.fill(at(memset->dst, memset->pitch), static_cast<int>(memset->value), bytes,
                   {memset->width * bytes, memset->height});
}

Operation host_node(const cudaHostNodeParams* host) {
  Api::require(out(host).fn != nullptr);
  return host_function([function = *host] { function.fn(function.userData); });
}

Operation event_node(Api& call, Verb verb, cudaEvent_t event) {
  Api::require(call.state.events.contains(event));
  event->is_recorded = event->is_recorded || verb == Verb::Record;
  return {{.verb = verb, .id = event->id}};
}

/// It will run on the device that is current now.
template <class Make>
cudaError_t add_node(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, std::size_t count,
                     const Make& make) {
  return api([&](Api& call) {
    Api::require(node != nullptr && graph != nullptr);
    Operation operation = make(call);
    operation.device = Api::current_device();
    *node = graph->add(std::move(operation), nodes_in(*graph, after, count));
  });
}

/// The node keeps its type and its device.
void replace_operation(CUgraphNode_st& node, Operation operation) {
  Api::require(operation.node_type() == node.operation.node_type());
  operation.device = node.operation.device;
  node.operation = std::move(operation);
}

/// A node of an instantiated graph is named by the node that it was made from.
template <class Make>
cudaError_t set_node(cudaGraphExec_t instance, cudaGraphNode_t node, const Make& make) {
  return api([&](Api& call) {
    Api::require(out(node).index < out(instance).graph.nodes.size());
    replace_operation(*instance->graph.nodes[node->index], make(call));
  });
}

} // namespace

extern "C" {

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph, const cudaGraphNode_t* pDependencies,
                                   std::size_t numDependencies, const cudaKernelNodeParams* pNodeParams) {
  return add_node(pGraphNode, graph, pDependencies, numDependencies,
                  [&](Api& call) { return kernel_node(call, pNodeParams); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph, const cudaGraphNode_t* pDependencies,
                                   std::size_t numDependencies, const cudaMemcpy3DParms* pCopyParams) {
  return add_node(pGraphNode, graph, pDependencies, numDependencies,
                  [&](Api& call) { return copy_3d(call, out(pCopyParams)); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                     const cudaGraphNode_t* pDependencies, std::size_t numDependencies, void* dst,
                                     const void* src, std::size_t count, cudaMemcpyKind kind) {
  return add_node(pGraphNode, graph, pDependencies, numDependencies,
                  [&](Api& call) { return call.copy(at(dst), at(src), {count}, kind); });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph, const cudaGraphNode_t* pDependencies,
                                   std::size_t numDependencies, const cudaMemsetParams* pMemsetParams) {
  return add_node(pGraphNode, graph, pDependencies, numDependencies,
                  [&](Api& call) { return memset_node(call, pMemsetParams); });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph, const cudaGraphNode_t* pDependencies,
                                 std::size_t numDependencies, const cudaHostNodeParams* pNodeParams) {
  return add_node(pGraphNode, graph, pDependencies, numDependencies, [&](Api&) { return host_node(pNodeParams); });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph, const cudaGraphNode_t* pDependencies,
                                  std::size_t numDependencies) {
  return add_node(pGraphNode, graph, pDependencies, numDependencies, [](Api&) { return Operation{}; });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                       const cudaGraphNode_t* pDependencies, std::size_t numDependencies,
                                       cudaGraph_t childGraph) {
  return add_node(pGraphNode, graph, pDependencies, numDependencies,
                  [&](Api&) { return child_graph(out(childGraph)); });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                        const cudaGraphNode_t* pDependencies, std::size_t numDependencies,
                                        cudaEvent_t event) {
  return add_node(pGraphNode, graph, pDependencies, numDependencies,
                  [&](Api& call) { return event_node(call, Verb::Record, event); });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                      const cudaGraphNode_t* pDependencies, std::size_t numDependencies,
                                      cudaEvent_t event) {
  return add_node(pGraphNode, graph, pDependencies, numDependencies,
                  [&](Api& call) { return event_node(call, Verb::StreamWait, event); });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* pType) {
  return api([&](Api&) { out(pType) = out(node).operation.node_type(); });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* pNodeParams) {
  return api([&](Api& call) { replace_operation(out(node), kernel_node(call, pNodeParams)); });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t hGraphExec, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* pNodeParams) {
  return set_node(hGraphExec, node, [&](Api& call) { return kernel_node(call, pNodeParams); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t hGraphExec, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* pNodeParams) {
  return set_node(hGraphExec, node, [&](Api& call) { return copy_3d(call, out(pNodeParams)); });
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t hGraphExec, cudaGraphNode_t node,
                                             const cudaMemsetParams* pNodeParams) {
  return set_node(hGraphExec, node, [&](Api& call) { return memset_node(call, pNodeParams); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t hGraphExec, cudaGraphNode_t node, void* dst,
                                               const void* src, std::size_t count, cudaMemcpyKind kind) {
  return set_node(hGraphExec, node, [&](Api& call) { return call.copy(at(dst), at(src), {count}, kind); });
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t hGraphExec, cudaGraphNode_t node,
                                           const cudaHostNodeParams* pNodeParams) {
  return set_node(hGraphExec, node, [&](Api&) { return host_node(pNodeParams); });
}
}
