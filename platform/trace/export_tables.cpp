// The listing and the CSV file.

#include <algorithm>

#include "platform/formats/tables/csv_writer.h"
#include "platform/host/table.h"
#include "platform/trace/export.h"

namespace edgevp::trace {
namespace {

std::string step_cell(const Span& span) {
  return span.step ? std::to_string(*span.step) : "";
}

std::string layer_cell(const Span& span) {
  return span.has_layer() ? std::to_string(span.layer) : "";
}

std::string address_cell(const Transaction& transaction) {
  return transaction.has_address() ? fmt::format("{:#010x}", transaction.address) : "";
}

class Listing final : public Visitor {
 public:
  Listing(const Reader& reader, Output& output) : reader_(reader), output_(output) {}

  void on_transaction(const Transaction& transaction, const Span& span) override {
    const Route& route = *transaction.route;
    std::string what(reader_.register_name(transaction));
    const auto say = [&what](std::string_view before, std::string_view words) {
      if (!words.empty()) {
        what += fmt::format("{}{}{}", what.empty() ? "" : " ", before, words);
      }
    };
    const bool is_cut = transaction.data.size() < transaction.bytes;
    say(what.empty() ? "" : "= ",
        spell_data(transaction) + (is_cut && !transaction.data.empty() ? "..." : ""));
    say("", route.response != Response::okay ? name(route.response) : "");
    say("in ", reader_.code_name(transaction));
    add(transaction.start, span,
        {route.initiator, route.target, std::string(name(route.kind)),
         fmt::format("{} {}", route.is_write ? "W" : "R", route.secure ? "S" : "NS"),
         address_cell(transaction), std::to_string(transaction.bytes),
         nanoseconds(transaction.end - transaction.start), nanoseconds(transaction.waited), what});
  }

  void on_event(const Event& event, const Span& span) override {
    add(event.start, span,
        {event.source, "", std::string(name(event.kind)), "", "", "",
         event.kind == Kind::busy ? nanoseconds(event.end - event.start) : "", "",
         describe(event)});
  }

  void end_page() {
    if (rows_ != 0) {
      output_.write(page_.text());
      page_ = new_page();
      rows_ = 0;
    }
  }

 private:
  static constexpr std::size_t kPageRows = 10'000;

  static host::Table new_page() {
    return host::Table({"Start/ns", "Step", "Layer", "Phase", "Initiator", "Target", "Kind",
                        "Access", "Address", "Bytes", "Took/ns", "Waited", "Details"});
  }

  static std::string nanoseconds(Picoseconds time) {
    return fmt::format("{}.{}", time / kNanosecond, time % kNanosecond / 100);
  }

  void add(Picoseconds start, const Span& span, std::vector<std::string> cells) {
    // A firmware's message must not drive the terminal.
    std::ranges::replace_if(
        cells.back(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
    cells.insert(cells.begin(),
                 {nanoseconds(start), step_cell(span), layer_cell(span), name(span.phase)});
    page_.add(std::move(cells));
    if (++rows_ == kPageRows) {
      end_page();
    }
  }

  const Reader& reader_;
  Output& output_;
  host::Table page_ = new_page();
  std::size_t rows_ = 0;
};

class CsvRows final : public Visitor {
 public:
  static constexpr std::string_view kHeading =
      "start_ps,end_ps,initiator,target,address,bytes,is_write,secure,response,data,step,layer,"
      "phase,stage,handover,kind,waited_ps,register,pc,code\n";

  CsvRows(const Reader& reader, Output& output) : reader_(reader), output_(output) {}

  void on_transaction(const Transaction& transaction, const Span& span) override {
    using formats::csv_cell;
    const Route& route = *transaction.route;
    // A spreadsheet would take bare hexadecimal digits such as 12e4 for a number.
    const bool is_bytes = !transaction.data.empty() && !transaction.value();
    output_.write(fmt::format(
        "{},{},{},{},{},{},{:d},{:d},{},{}{},{},{},{},{},{:d},{},{},{},{},{}\n", transaction.start,
        transaction.end, csv_cell(route.initiator), csv_cell(route.target),
        address_cell(transaction), transaction.bytes, route.is_write, route.secure,
        name(route.response), is_bytes ? "x" : "", spell_data(transaction), step_cell(span),
        layer_cell(span), name(span.phase), name(span.stage), span.handover, name(route.kind),
        transaction.waited, csv_cell(reader_.register_name(transaction)),
        transaction.pc ? fmt::format("{:#x}", *transaction.pc) : "",
        csv_cell(reader_.code_name(transaction))));
  }

 private:
  const Reader& reader_;
  Output& output_;
};

}  // namespace

bool write_listing(Reader& reader, Output& output, std::optional<std::uint64_t> limit) {
  Listing listing(reader, output);
  const bool is_whole = reader.visit(listing, Reader::Order::by_time, limit);
  listing.end_page();
  return is_whole;
}

void write_csv(Reader& reader, Output& output) {
  output.write(CsvRows::kHeading);
  CsvRows rows(reader, output);
  reader.visit(rows, Reader::Order::by_time);
}

}  // namespace edgevp::trace
