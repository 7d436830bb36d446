// Graphs that are made by capturing streams.

#include "cudart/allocations.hpp"
#include "cudart/streams.hpp"
#include "cudart/timeline.hpp"

namespace atomlab::sim {
namespace {

struct ReadyGraph {
  Graph graph;
  unsigned long long flags = 0;
  std::vector<Chain> chains;  // by node
  TaskPointer last_launch;

  // A node goes on with the chain of one before it, if no other has.
  void take(const Graph& source) {
    graph = source;
    chains.clear();
    Nodes ends;
    for (const Graph::Node& node : graph.nodes) {
      const auto end =
          std::ranges::find_if(node.after, [&](std::size_t n) { return ends.erase(n) > 0; });
      ends.insert(chains.size());
      chains.push_back(end != node.after.end() ? chains[*end] : work_queue().new_chain());
    }
  }
};

template <class Handle, class Object>
struct GraphHandles : Handles<Handle, Object> {
  GraphHandles() : Handles<Handle, Object>(cudaErrorInvalidValue) {}
};
constexpr auto graphs = the<GraphHandles<cudaGraph_t, Graph>>;
constexpr auto ready_graphs = the<GraphHandles<cudaGraphExec_t, ReadyGraph>>;

// Uploading and priorities only change the speed. A launch from the device is refused when a kernel
// makes one.
cudaError_t instantiate(cudaGraphExec_t* handle, cudaGraph_t source, unsigned long long flags) {
  Graph& graph = *graphs().at(source);
  need(flags / 2 < cudaGraphInstantiateFlagUseNodePriority);  // the highest
  need(!graph.has_memory_nodes() || graph.executable.expired(), cudaErrorNotSupported);
  const auto ready = std::make_shared<ReadyGraph>();
  ready->take(graph);
  ready->flags = flags;
  graph.executable = ready;
  return ready_graphs().add(handle, ready);
}

void allocate_and_free(const ReadyGraph& ready) {
  const auto while_live = [](const std::shared_ptr<GraphMemory>& memory) -> auto& {
    return allocations().find(memory->region.base)->while_live;
  };
  const Graph& graph = ready.graph;
  const bool frees_first = (ready.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0;
  for (const auto& memory : graph.allocates) need(frees_first || !while_live(memory));
  for (const auto& memory : graph.frees)
    need(graph.allocates.contains(memory) || while_live(memory));
  for (const auto& memory : graph.allocates) while_live(memory) = memory;
  for (const auto& memory : graph.frees) while_live(memory).reset();
}

// A launch also waits for the graph's last one, whichever stream that was on.
cudaError_t launch_graph(cudaGraphExec_t handle, cudaStream_t on) {
  const std::shared_ptr<ReadyGraph> ready = ready_graphs().at(handle);
  Stream& stream = streams().at(on);
  if (stream.is_captured()) stream.capture->spoil(cudaErrorStreamCaptureUnsupported);
  allocate_and_free(*ready);
  ready->last_launch =
      streams().submit(stream, ready->graph.nodes, ready->chains, ready->last_launch, true);
  return cudaSuccess;
}

cudaGraphExecUpdateResult compare_graphs(const Graph& old, const Graph& graph) {
  const auto agree_in = [&](auto part) {
    return std::ranges::equal(old.nodes, graph.nodes, {}, part, part);
  };
  if (!agree_in(&Graph::Node::after)) return cudaGraphExecUpdateErrorTopologyChanged;
  return agree_in([](const Graph::Node& node) { return node.action.kind; })
             ? cudaGraphExecUpdateSuccess
             : cudaGraphExecUpdateErrorNodeTypeChanged;
}

cudaError_t update_graph(cudaGraphExec_t handle, cudaGraph_t source,
                         cudaGraphExecUpdateResultInfo* info) {
  ReadyGraph& ready = *ready_graphs().at(handle);
  const Graph& graph = *graphs().at(source);
  const cudaGraphExecUpdateResult result = compare_graphs(ready.graph, graph);
  offer(info, cudaGraphExecUpdateResultInfo{result});
  need(result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
  ready.graph = graph;
  return cudaSuccess;
}

// A node's handle is only its number, since no call that takes one is supported.
template <bool only_roots>
cudaError_t list_nodes(cudaGraph_t handle, cudaGraphNode_t* list, std::size_t* count) {
  const Graph& graph = *graphs().at(handle);
  need(count != nullptr);
  std::size_t found = 0;
  for (std::size_t n = 0; n < graph.nodes.size() && (list == nullptr || found < *count); ++n) {
    if (only_roots && !graph.nodes[n].after.empty()) continue;
    if (list != nullptr) list[found] = std::bit_cast<cudaGraphNode_t>(n + 1);
    ++found;
  }
  return answer(count, found);
}

constexpr auto describe_capture = [](cudaStream_t on, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, auto*... rest) {
  const Stream& stream = streams().at(on);
  need(streams().capture_in_the_way(stream) == nullptr, cudaErrorStreamCaptureImplicit);
  if (stream.is_captured() && ((rest != nullptr) || ...))
    refuse_call(
        "the program asks for the graph or the nodes of a capture that is under way, which is not "
        "supported");
  (offer(rest, std::remove_pointer_t<decltype(rest)>{}), ...);
  if (!stream.is_captured()) return answer(status, cudaStreamCaptureStatusNone);
  offer(id, stream.capture->id);
  return answer(status, stream.capture->is_spoiled ? cudaStreamCaptureStatusInvalidated
                                                   : cudaStreamCaptureStatusActive);
};

void add_capture_calls(Calls& calls) {
  calls.cudaStreamBeginCapture = [](cudaStream_t on, cudaStreamCaptureMode mode) {
    streams().begin_capture(streams().at(on), mode);
    return cudaSuccess;
  };
  calls.cudaStreamEndCapture = [](cudaStream_t on, cudaGraph_t* graph) {
    offer(graph, nullptr);
    return graphs().add(graph, std::make_shared<Graph>(streams().end_capture(streams().at(on))));
  };
  calls.cudaStreamIsCapturing = [](cudaStream_t on, cudaStreamCaptureStatus* status) {
    return describe_capture(on, status, nullptr);
  };
  calls.cudaStreamGetCaptureInfo = describe_capture;
#ifdef ATOMLAB_HAS_cudaStreamGetCaptureInfo_v2
  calls.cudaStreamGetCaptureInfo_v2 = describe_capture;
#endif
#ifdef ATOMLAB_HAS_cudaStreamGetCaptureInfo_v3
  calls.cudaStreamGetCaptureInfo_v3 = describe_capture;
#endif
  calls.cudaThreadExchangeStreamCaptureMode = [](cudaStreamCaptureMode* mode) {
    need(mode != nullptr);
    std::swap(*mode, Streams::capture_mode);
    return cudaSuccess;
  };
}

}  // namespace

void add_graph_calls(Calls& calls) {
  add_capture_calls(calls);
  calls.cudaGraphClone = [](cudaGraph_t* clone, cudaGraph_t graph) {
    need(!graphs().at(graph)->has_memory_nodes(), cudaErrorNotSupported);
    return graphs().add(clone, std::make_shared<Graph>(*graphs().at(graph)));
  };
  calls.cudaGraphGetNodes = list_nodes<false>;
  calls.cudaGraphGetRootNodes = list_nodes<true>;
  calls.cudaGraphDestroy = [](cudaGraph_t graph) { return graphs().remove(graph); };
  calls.cudaGraphInstantiate = instantiate;
  calls.cudaGraphInstantiateWithFlags = instantiate;
  calls.cudaGraphInstantiateWithParams = [](cudaGraphExec_t* handle, cudaGraph_t graph,
                                            cudaGraphInstantiateParams* parameters) {
    need(parameters != nullptr);
    parameters->result_out = cudaGraphInstantiateSuccess;
    return instantiate(handle, graph, parameters->flags);
  };
  calls.cudaGraphExecGetFlags = [](cudaGraphExec_t handle, unsigned long long* flags) {
    return answer(flags, ready_graphs().at(handle)->flags);
  };
  calls.cudaGraphExecUpdate = update_graph;
  calls.cudaGraphUpload = [](cudaGraphExec_t handle, cudaStream_t on) {
    ready_graphs().at(handle);
    streams().at(on);
    return cudaSuccess;  // it only makes the first launch quicker
  };
  calls.cudaGraphLaunch = launch_graph;
  calls.cudaGraphExecDestroy = [](cudaGraphExec_t handle) { return ready_graphs().remove(handle); };
  calls.cudaDeviceGraphMemTrim = succeed;  // no memory is kept that a graph cannot use
}

}  // namespace atomlab::sim
