#include "replay/stand_ins/device/state.hpp"

using namespace nodetwin::live;

namespace {

constexpr bool synchronous = true;

/// The host goes on, but the copy is ordered with all the work of the devices.
Operation fenced(Operation copy) {
  copy.request.flags |= Fenced;
  return copy;
}

bool joins_two_devices(const Operation& copy) {
  const Request& request = copy.request;
  return request.verb == Verb::Copy && request.device != in_ram && request.peer != in_ram &&
         request.device != request.peer;
}

bool touches_managed_memory(Api& call, const Operation& operation) {
  const auto is_managed = [&](const Region& region) {
    const Allocation* memory = call.state.memory.find(region.start);
    return memory != nullptr && memory->space == Space::Managed;
  };
  return operation.touched && (is_managed(operation.touched->dst) || is_managed(operation.touched->src));
}

/// The host may read managed memory as soon as a call without Async has returned.
void submit_and_wait(Api& call, cudaStream_t stream, Operation operation) {
  call.submit(stream, std::move(operation), synchronous);
  call.call({.verb = Verb::StreamSync, .stream = call.stream(stream).id});
}

/// `waits` is for the calls without Async in their names.
void submit_copy(Api& call, cudaStream_t stream, Operation copy, bool waits) {
  const bool is_peer_copy = joins_two_devices(copy);
  if (waits && touches_managed_memory(call, copy))
    submit_and_wait(call, stream, std::move(copy));
  else if (waits && is_peer_copy && stream == nullptr)
    call.submit(stream, fenced(std::move(copy)));
  else
    call.submit(stream, std::move(copy), waits && !is_peer_copy);
}

cudaError_t copy_rows(const Region& dst, const Region& src, const Extent& extent, cudaMemcpyKind kind,
                      cudaStream_t stream, bool waits = false) {
  return api([&](Api& call) { submit_copy(call, stream, call.copy(dst, src, extent, kind), waits); });
}

/// Even the calls without Async wait only if the host can read the memory.
cudaError_t fill_rows(const Region& dst, int value, const Extent& extent, cudaStream_t stream, bool waits = false) {
  return api([&](Api& call) {
    const Operation fill = call.fill(dst, value, 1, extent);
    if (waits && touches_managed_memory(call, fill))
      submit_and_wait(call, stream, fill);
    else
      call.submit(stream, fill, waits && fill.request.peer == in_ram);
  });
}

cudaError_t copy_to_symbol(const void* symbol, const void* src, std::size_t count, std::size_t offset,
                           cudaMemcpyKind kind, cudaStream_t stream, bool waits) {
  return api([&](Api& call) {
    Api::require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost, cudaErrorInvalidMemcpyDirection);
    submit_copy(call, stream, call.copy(at(call.address_of(symbol, offset, count)), at(src), {count}, kind), waits);
  });
}

cudaError_t copy_from_symbol(void* dst, const void* symbol, std::size_t count, std::size_t offset, cudaMemcpyKind kind,
                             cudaStream_t stream, bool waits) {
  return api([&](Api& call) {
    Api::require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice, cudaErrorInvalidMemcpyDirection);
    submit_copy(call, stream, call.copy(at(dst), at(call.address_of(symbol, offset, count)), {count}, kind), waits);
  });
}

cudaError_t copy_between_peers(const cudaMemcpy3DPeerParms* given, cudaStream_t stream, bool is_fenced) {
  return api([&](Api& call) {
    const cudaMemcpy3DPeerParms& box = out(given);
    call.facts(box.dstDevice);
    call.facts(box.srcDevice);
    const Operation copy = copy_3d(call, {box.srcArray, box.srcPos, box.srcPtr, box.dstArray, box.dstPos, box.dstPtr,
                                          box.extent, cudaMemcpyDefault});
    call.running_stream(stream);
    if (is_fenced && joins_two_devices(copy))
      call.submit(stream, fenced(copy));
    else
      call.submit(stream, copy, is_fenced);
  });
}

cudaMemcpy3DPeerParms one_row(void* dst, int dst_device, const void* src, int src_device, std::size_t bytes) {
  cudaMemcpy3DPeerParms box{};
  box.srcPtr = {const_cast<void*>(src), bytes, bytes, 1};
  box.srcDevice = src_device;
  box.dstPtr = {dst, bytes, bytes, 1};
  box.dstDevice = dst_device;
  box.extent = {bytes, 1, 1};
  return box;
}

Region box_at(const cudaPitchedPtr& memory) {
  return at(memory.ptr, memory.pitch, memory.pitch * memory.ysize);
}

} // namespace

extern "C" {

cudaError_t cudaMemcpy(void* dst, const void* src, std::size_t count, cudaMemcpyKind kind) {
  return copy_rows(at(dst), at(src), {count}, kind, named(), synchronous);
}
cudaError_t cudaMemcpyAsync(void* dst, const void* src, std::size_t count, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_rows(at(dst), at(src), {count}, kind, named(stream));
}

cudaError_t cudaMemcpy2D(void* dst, std::size_t dpitch, const void* src, std::size_t spitch, std::size_t width,
                         std::size_t height, cudaMemcpyKind kind) {
  return copy_rows(at(dst, dpitch), at(src, spitch), {width, height}, kind, named(), synchronous);
}

cudaError_t cudaMemcpy2DAsync(void* dst, std::size_t dpitch, const void* src, std::size_t spitch, std::size_t width,
                              std::size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_rows(at(dst, dpitch), at(src, spitch), {width, height}, kind, named(stream));
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* p) {
  return api([&](Api& call) { submit_copy(call, named(), copy_3d(call, out(p)), synchronous); });
}
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* p, cudaStream_t stream) {
  return api([&](Api& call) { call.submit(named(stream), copy_3d(call, out(p))); });
}
cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* p) {
  return copy_between_peers(p, named(), synchronous);
}
cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* p, cudaStream_t stream) {
  return copy_between_peers(p, named(stream), !synchronous);
}

cudaError_t cudaMemcpyPeer(void* dst, int dstDevice, const void* src, int srcDevice, std::size_t count) {
  const cudaMemcpy3DPeerParms row = one_row(dst, dstDevice, src, srcDevice, count);
  return copy_between_peers(&row, nullptr, synchronous);
}

cudaError_t cudaMemcpyPeerAsync(void* dst, int dstDevice, const void* src, int srcDevice, std::size_t count,
                                cudaStream_t stream) {
  const cudaMemcpy3DPeerParms row = one_row(dst, dstDevice, src, srcDevice, count);
  return copy_between_peers(&row, stream, !synchronous);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* src, std::size_t count, std::size_t offset,
                               cudaMemcpyKind kind) {
  return copy_to_symbol(symbol, src, count, offset, kind, named(), synchronous);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* src, std::size_t count, std::size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_to_symbol(symbol, src, count, offset, kind, named(stream), !synchronous);
}

cudaError_t cudaMemcpyFromSymbol(void* dst, const void* symbol, std::size_t count, std::size_t offset,
                                 cudaMemcpyKind kind) {
  return copy_from_symbol(dst, symbol, count, offset, kind, named(), synchronous);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* dst, const void* symbol, std::size_t count, std::size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_from_symbol(dst, symbol, count, offset, kind, named(stream), !synchronous);
}

cudaError_t cudaMemset(void* devPtr, int value, std::size_t count) {
  return fill_rows(at(devPtr), value, {count}, named(), synchronous);
}
cudaError_t cudaMemsetAsync(void* devPtr, int value, std::size_t count, cudaStream_t stream) {
  return fill_rows(at(devPtr), value, {count}, named(stream));
}
cudaError_t cudaMemset2D(void* devPtr, std::size_t pitch, int value, std::size_t width, std::size_t height) {
  return fill_rows(at(devPtr, pitch), value, {width, height}, named(), synchronous);
}

cudaError_t cudaMemset2DAsync(void* devPtr, std::size_t pitch, int value, std::size_t width, std::size_t height,
                              cudaStream_t stream) {
  return fill_rows(at(devPtr, pitch), value, {width, height}, named(stream));
}

cudaError_t cudaMemset3D(cudaPitchedPtr pitchedDevPtr, int value, cudaExtent extent) {
  return fill_rows(box_at(pitchedDevPtr), value, {extent.width, extent.height, extent.depth}, named(), synchronous);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr pitchedDevPtr, int value, cudaExtent extent, cudaStream_t stream) {
  return fill_rows(box_at(pitchedDevPtr), value, {extent.width, extent.height, extent.depth}, named(stream));
}
}
