#include "replay/stand_ins/device/state.hpp"

using namespace nodetwin::live;

extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* pStream) {
  return cudaStreamCreateWithPriority(pStream, cudaStreamDefault, 0);
}
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* pStream, unsigned flags) {
  return cudaStreamCreateWithPriority(pStream, flags, 0);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* pStream, unsigned flags, int priority) {
  return api([&](Api& call) {
    Api::require(pStream != nullptr && flags <= cudaStreamNonBlocking);
    call.link.take_turn(call.lock);
    *pStream = call.new_stream(Api::current_device(), flags == cudaStreamNonBlocking ? NonBlocking : Blocking);
    (*pStream)->priority = call.note_priority(priority);
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return api([&](Api& call) {
    Api::require(call.state.streams.erase(stream) == 1, cudaErrorInvalidResourceHandle);
    // A capture still looks at the streams that have joined it.
    if (stream->capture == nullptr)
      delete stream;
    else if (call.state.captures.of(stream->capture).streams.front() == stream)
      call.state.captures.end(stream->capture);
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t hStream, unsigned* flags) {
  return api([&](Api& call) { out(flags) = call.running_stream(named(hStream)).flags; });
}
cudaError_t cudaStreamGetPriority(cudaStream_t hStream, int* priority) {
  return api([&](Api& call) { out(priority) = call.find_stream(named(hStream)).priority; });
}
cudaError_t cudaStreamGetId(cudaStream_t hStream, unsigned long long* streamId) {
  return api([&](Api& call) { out(streamId) = call.running_stream(named(hStream)).id; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t hStream, int* device) {
  return api([&](Api& call) { out(device) = call.find_stream(named(hStream)).device; });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t hStream, cudaStreamAttrID attr, const cudaStreamAttrValue* value) {
  return api([&](Api& call) {
    CUstream_st& stream = call.find_stream(named(hStream));
    const cudaStreamAttrValue& given = out(value);
    if (attr == cudaLaunchAttributePriority)
      stream.priority = call.note_priority(given.priority);
    else
      call.link.warn_once("the program gives streams attribute " + std::to_string(attr) +
                          ", which does not change their kernels' times here");
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api([&](Api& call) {
    const Request wait{.verb = Verb::StreamSync, .stream = call.running_stream(named(stream)).id};
    call.begin_immediate_call();
    call.call(wait);
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return api([&](Api& call) {
    const Request query{.verb = Verb::StreamQuery, .stream = call.running_stream(named(stream)).id};
    call.begin_immediate_call();
    return readiness(call.call(query, true));
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void* userData) {
  return api([&](Api& call) {
    Api::require(fn != nullptr);
    call.submit(named(stream), host_function([fn, userData] { fn(userData); }));
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* userData, unsigned flags) {
  return api([&](Api& call) {
    Api::require(callback != nullptr && flags == 0);
    call.running_stream(named(stream));
    call.submit(named(stream),
                host_function([callback, stream, userData] { callback(stream, cudaSuccess, userData); }));
  });
}
}
