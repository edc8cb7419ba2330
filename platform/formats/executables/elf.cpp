#include "platform/formats/executables/elf.h"

#include <gelf.h>

#include <algorithm>
#include <memory>
#include <string>

#include "models/common/error.h"
#include "platform/formats/input_file.h"

namespace edgevp::formats {
namespace {

constexpr uint64_t kMaxElfBytes = 256 * kMebibyte;

std::string machine_name(unsigned machine, unsigned elf_class) {
  const bool is_64_bit = elf_class == ELFCLASS64;
  switch (machine) {
    case EM_AARCH64:
      return is_64_bit ? "AArch64" : "AArch64 with 32-bit pointers";
    case EM_RISCV:
      return is_64_bit ? "64-bit RISC-V" : "32-bit RISC-V";
    case EM_ARM:
      return "32-bit ARM";
    case EM_X86_64:
      return "x86-64";
    case EM_386:
      return "32-bit x86";
    default:
      return fmt::format("ELF machine {}", machine);
  }
}

class ElfReader {
 public:
  ElfReader(const std::filesystem::path& path, Machine machine)
      : name_(path.string()), machine_(machine), image_(read_whole_file(path, kMaxElfBytes)) {
    if (!image_.starts_with(ELFMAG)) {
      refuse(image_.empty() ? "is empty" : "is not an ELF file");
    }
    elf_version(EV_CURRENT);
    elf_.reset(elf_memory(image_.data(), image_.size()));
    if (!elf_ || gelf_getehdr(elf_.get(), &header_) == nullptr) {
      refuse_damaged("its ELF header is incomplete");
    }
  }

  Executable read() const {
    check_machine();
    const std::vector<GElf_Phdr> program_headers = read_program_headers();
    check_bare_metal(program_headers);
    return {header_.e_entry, read_segments(program_headers), SymbolTable(read_symbols())};
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError("{} {}; build it with `edgevp cc{}`", name_, cause,
                     machine_ == Machine::rv32 ? " --dpu" : "");
  }

  [[noreturn]] void refuse_damaged(std::string_view cause) const {
    throw InputError("{} is truncated or damaged: {}", name_, cause);
  }

  void require_in_file(uint64_t offset, uint64_t size, std::string_view what) const {
    if (size != 0 && (offset > image_.size() || size > image_.size() - offset)) {
      refuse_damaged(fmt::format("{} runs past the file's {} bytes", what, image_.size()));
    }
  }

  void check_machine() const {
    const std::string found = machine_name(header_.e_machine, header_.e_ident[EI_CLASS]);
    const std::string wanted = machine_ == Machine::rv32 ? machine_name(EM_RISCV, ELFCLASS32)
                                                         : machine_name(EM_AARCH64, ELFCLASS64);
    if (found != wanted) {
      refuse(fmt::format("is a program for {}, not {}", found, wanted));
    }
    if (header_.e_ident[EI_DATA] != ELFDATA2LSB) {
      refuse("is big-endian, and the platform is little-endian");
    }
  }

  std::vector<GElf_Phdr> read_program_headers() const {
    require_in_file(header_.e_phoff, uint64_t{header_.e_phnum} * header_.e_phentsize,
                    "the table of segments");
    std::vector<GElf_Phdr> headers(header_.e_phnum);
    for (size_t index = 0; index < headers.size(); ++index) {
      if (gelf_getphdr(elf_.get(), static_cast<int>(index), &headers[index]) == nullptr) {
        refuse_damaged("the table of segments is unreadable");
      }
    }
    return headers;
  }

  /// glibc's start-up file leaves this note in every Linux program, static ones included.
  bool has_linux_note(const GElf_Phdr& segment) const {
    if (segment.p_type != PT_NOTE || segment.p_filesz == 0) {
      return false;
    }
    require_in_file(segment.p_offset, segment.p_filesz, "a note");
    Elf_Data* notes = elf_getdata_rawchunk(elf_.get(), static_cast<int64_t>(segment.p_offset),
                                           segment.p_filesz, ELF_T_NHDR);
    GElf_Nhdr note;
    size_t owner = 0;
    size_t content = 0;
    for (size_t at = 0; (at = gelf_getnote(notes, at, &note, &owner, &content)) != 0;) {
      if (note.n_type == NT_GNU_ABI_TAG && note.n_namesz == sizeof ELF_NOTE_GNU &&
          std::string_view(static_cast<const char*>(notes->d_buf) + owner, 3) == ELF_NOTE_GNU) {
        return true;
      }
    }
    return false;
  }

  void check_bare_metal(const std::vector<GElf_Phdr>& segments) const {
    if (header_.e_type == ET_REL) {
      refuse("is an object file that has not been linked");
    }
    if (std::ranges::count(segments, unsigned{PT_INTERP}, &GElf_Phdr::p_type) != 0) {
      refuse("is a dynamically linked Linux program, and the platform runs no operating system");
    }
    if (std::ranges::any_of(segments, [&](const auto& each) { return has_linux_note(each); })) {
      refuse("is a static Linux program, and the platform runs no operating system");
    }
    if (header_.e_type == ET_DYN) {
      refuse("is a shared library or a position-independent program, with no fixed address");
    }
    if (header_.e_type != ET_EXEC) {
      refuse("is not an executable");
    }
  }

  std::vector<Segment> read_segments(const std::vector<GElf_Phdr>& headers) const {
    std::vector<Segment> segments;
    uint64_t total_bytes = 0;
    for (const GElf_Phdr& header : headers) {
      if (header.p_type != PT_LOAD || header.p_memsz == 0) {
        continue;
      }
      const std::string what = fmt::format("the segment at {:#x}", header.p_paddr);
      require_in_file(header.p_offset, header.p_filesz, what);
      total_bytes += header.p_filesz;
      if (header.p_filesz > header.p_memsz || header.p_paddr + header.p_memsz < header.p_paddr ||
          total_bytes > 2 * image_.size()) {
        refuse_damaged(what + " has an impossible size");
      }
      const char* bytes = image_.data() + (header.p_filesz == 0 ? 0 : header.p_offset);
      segments.push_back({.address = header.p_paddr,
                          .virtual_address = header.p_vaddr,
                          .memory_size = header.p_memsz,
                          .bytes = std::vector<uint8_t>(bytes, bytes + header.p_filesz),
                          .is_executable = (header.p_flags & PF_X) != 0,
                          .is_writable = (header.p_flags & PF_W) != 0});
    }
    if (segments.empty()) {
      refuse("has no loadable segment");
    }
    return segments;
  }

  std::vector<Symbol> read_symbols() const {
    require_in_file(header_.e_shoff, uint64_t{header_.e_shnum} * header_.e_shentsize,
                    "the table of sections");
    std::vector<Symbol> symbols;
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
      GElf_Shdr header;
      if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_SYMTAB) {
        continue;
      }
      require_in_file(header.sh_offset, header.sh_size, "the symbol table");
      Elf_Data* table = elf_getdata(section, nullptr);
      GElf_Sym entry;
      for (int index = 0; gelf_getsym(table, index, &entry) != nullptr; ++index) {
        add_symbol(entry, elf_strptr(elf_.get(), header.sh_link, entry.st_name), symbols);
      }
      break;
    }
    return symbols;
  }

  void add_symbol(const GElf_Sym& entry, const char* name, std::vector<Symbol>& symbols) const {
    const unsigned type = GELF_ST_TYPE(entry.st_info);
    // Names such as `$x` and `$d` only tell a disassembler where code and data start.
    if (name == nullptr || *name == '\0' || *name == '$' || entry.st_shndx == SHN_UNDEF ||
        (type != STT_FUNC && type != STT_OBJECT && type != STT_NOTYPE)) {
      return;
    }
    GElf_Shdr section{};  // Stays empty for an absolute symbol.
    gelf_getshdr(elf_getscn(elf_.get(), entry.st_shndx), &section);
    symbols.push_back({.name = readable_symbol_name(name),
                       .address = entry.st_value,
                       .size = entry.st_size,
                       .is_code = type != STT_OBJECT && (section.sh_flags & SHF_EXECINSTR) != 0,
                       .is_global = GELF_ST_BIND(entry.st_info) != STB_LOCAL,
                       .label_limit = section.sh_addr + section.sh_size});
  }

  std::string name_;
  Machine machine_;
  std::string image_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  GElf_Ehdr header_{};
};

}  // namespace

Executable read_elf(const std::filesystem::path& path, Machine machine) {
  return ElfReader(path, machine).read();
}

}  // namespace edgevp::formats
