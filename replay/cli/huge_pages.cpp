// A large graph is read all over, so the program asks for huge pages for its large arrays. The sanitizers have an
// operator new of their own.
#ifndef NODETWIN_SANITIZED

#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <new>

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  void* const block = std::malloc(bytes == 0 ? 1 : bytes);
  if (block == nullptr)
    throw std::bad_alloc();
  constexpr std::size_t huge_page_bytes = 2U << 20U;
  void* first_page = block;
  if (bytes >= huge_page_bytes && std::align(huge_page_bytes, huge_page_bytes, first_page, bytes) != nullptr)
    madvise(first_page, bytes - bytes % huge_page_bytes, MADV_HUGEPAGE);
  return block;
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  std::free(block);
}

[[gnu::noinline]] void operator delete(void* block, std::size_t /*bytes*/) noexcept {
  std::free(block);
}

#endif
