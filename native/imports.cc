#include "imports.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <vector>

#include "library.h"

namespace imports {
namespace {

// A shared object in memory.
struct Image {
  uintptr_t base = 0;
  const ElfW(Phdr) * segments = nullptr;
  size_t segmentCount = 0;

  const ElfW(Phdr) * segment(uint32_t type, uintptr_t containing = 0) const {
    for (auto* one = segments; one != segments + segmentCount; one++) {
      if (one->p_type == type && (!containing || containing - base - one->p_vaddr < one->p_memsz)) return one;
    }
    return nullptr;
  }

  uintptr_t dynamic(int tag) const {
    auto* entry = reinterpret_cast<const ElfW(Dyn)*>(base + segment(PT_DYNAMIC)->p_vaddr);
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
  }

  // glibc has added the base to these addresses on most processors, and musl on none.
  template <typename T>
  const T* table(int tag) const {
    uintptr_t address = dynamic(tag);
    return reinterpret_cast<const T*>(address < base ? base + address : address);
  }
};

Image libpmix() {
  static const auto ownFunction = reinterpret_cast<uintptr_t>(library::symbol("PMIx_Get_version"));
  Image found;
  auto keepIfLibpmix = [](dl_phdr_info* object, size_t, void* result) {
    Image image{object->dlpi_addr, object->dlpi_phdr, object->dlpi_phnum};
    if (!image.segment(PT_LOAD, ownFunction)) return 0;
    *static_cast<Image*>(result) = image;
    return 1;
  };
  dl_iterate_phdr(keepIfLibpmix, &found);
  return found;
}

// The places that hold the function's address. A library built with -fno-plt has it in the second table.
std::vector<uintptr_t> slotsOf(const Image& image, const char* name) {
  std::vector<uintptr_t> slots;
  if (!image.segments || !image.dynamic(DT_RELA)) return slots;
  auto* symbols = image.table<ElfW(Sym)>(DT_SYMTAB);
  auto* names = image.table<char>(DT_STRTAB);
  for (auto [table, size] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, std::pair{DT_RELA, DT_RELASZ}}) {
    auto* first = image.table<Elf64_Rela>(table);
    auto* end = first + image.dynamic(size) / sizeof *first;
    for (auto* entry = first; entry != end; entry++) {
      if (!strcmp(names + symbols[ELF64_R_SYM(entry->r_info)].st_name, name))
        slots.push_back(image.base + entry->r_offset);
    }
  }
  return slots;
}

bool write(const Image& image, uintptr_t slot, void* value) {
  uintptr_t pageSize = sysconf(_SC_PAGESIZE), start = slot & ~(pageSize - 1);
  auto* page = reinterpret_cast<void*>(start);
  // The linker has made those pages read-only that end within this segment.
  bool isSealed = image.segment(PT_GNU_RELRO, start + pageSize - 1);
  if (isSealed && mprotect(page, pageSize, PROT_READ | PROT_WRITE) != 0) return false;
  __atomic_store_n(reinterpret_cast<void**>(slot), value, __ATOMIC_RELEASE);
  if (isSealed) mprotect(page, pageSize, PROT_READ);
  return true;
}

}  // namespace

bool redirect(const char* name, void* replacement) {
  static const Image image = libpmix();
  std::vector<uintptr_t> slots = slotsOf(image, name);
  for (uintptr_t slot : slots) {
    if (!write(image, slot, replacement)) return false;
  }
  return !slots.empty();
}

}  // namespace imports
