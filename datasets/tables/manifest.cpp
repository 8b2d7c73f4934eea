#include "common/names.hpp"
#include "tables/option_values.hpp"
#include "text/decoder.hpp"

#include <toml++/toml.h>

namespace texeldb::datasets {
namespace {

struct Entry {
    fs::path file{};
    ReadOptions options{};
    std::string place{};
};

using Position = std::pair<toml::source_index, toml::source_index>;

Position position_of(const toml::node& node) {
    return {node.source().begin.line, node.source().begin.column};
}

class ManifestParser {
public:
    explicit ManifestParser(fs::path path) : path_(std::move(path)) {}

    std::vector<Entry> parse() {
        const toml::table document = load();
        for (const auto& [key, node] : document) {
            at_place(place_of(node), [&, name = key.str()] {
                if (name != "table" && name != "tables") {
                    fail(ErrorKind::data, "unknown field '{}'; a manifest is a list of [[table]]",
                         name);
                }
            });
            add_tables(node);
        }
        if (entries_.empty()) {
            fail(ErrorKind::data, "{}: it declares no table; start each with [[table]]",
                 path_.string());
        }
        return entries_;
    }

private:
    [[nodiscard]] std::string place_of(const toml::node& node) const {
        return fmt::format("{}, line {}", path_.string(), node.source().begin.line);
    }

    [[nodiscard]] toml::table load() const {
        std::string text;
        at_place(path_.string(), [&] {
            Input input(path_, Input::Passes::one);
            for (Decoder decoder(input, ""); decoder.append_to(text);) {
            }
        });
        try {
            return toml::parse(text);
        } catch (const toml::parse_error& error) {
            fail(ErrorKind::data, "{}, line {}: {}", path_.string(), error.source().begin.line,
                 error.description());
        }
    }

    /// Either [[table]] with a name inside, or [table.NAME].
    void add_tables(const toml::node& node) {
        std::vector<std::pair<std::string, const toml::node*>> tables;
        if (const toml::array* list = node.as_array()) {
            for (const toml::node& item : *list) {
                tables.emplace_back("", &item);
            }
        } else if (const toml::table* named = node.as_table()) {
            for (const auto& [name, item] : *named) {
                tables.emplace_back(name.str(), &item);
            }
        } else {
            tables.emplace_back("", &node);
        }
        std::ranges::sort(tables, {}, [](const auto& table) { return position_of(*table.second); });
        for (const auto& [name, table] : tables) {
            if (!table->is_table()) {
                fail(ErrorKind::data, "{}: start each table with [[table]] or [table.NAME]",
                     place_of(*table));
            }
            add_table(name, *table->as_table());
        }
    }

    void add_table(const std::string& name, const toml::table& fields) {
        Entry entry{.options = {.table = name}, .place = place_of(fields)};
        for (const auto& [key, node] : fields) {
            at_place(place_of(node),
                     [&, field = key.str(), value = &node] { set_field(entry, field, *value); });
        }
        if (entry.file.empty()) {
            fail(ErrorKind::data, "{}: the table needs a file, as in file = \"prices.csv\"",
                 entry.place);
        }
        at_place(entry.place, [&] { check_options(entry.options); });
        entries_.push_back(std::move(entry));
    }

    void set_field(Entry& entry, std::string_view field, const toml::node& value) const {
        if (field == "file") {
            const std::string file = text_of(field, value);
            entry.file = path_.parent_path() / std::u8string(file.begin(), file.end());
            return;
        }
        const Option& option = find_option(field);
        ReadOptions& options = entry.options;
        if (!option.takes_value()) {
            if (!value.is_boolean()) {
                fail(ErrorKind::data, "'{}' takes true or false", field);
            }
            options.*option.flag = value.value_or(false);
            options.no_header |= option.name == "header" && !options.header;
        } else if (option.repeatable() && value.is_array()) {
            for (const toml::node& item : *value.as_array()) {
                (options.*option.list).push_back(text_of(field, item));
            }
        } else if (value.is_table() && contains(option.value_name, '=')) {
            set_assignments(options, option, assignments_in(field, *value.as_table()));
        } else {
            option.set(options, text_of(field, value));
        }
    }

    /// type = { zip = "string" }. The order of `axis` matters, and TOML tables have none.
    static Names assignments_in(std::string_view field, const toml::table& table) {
        std::vector<std::pair<Position, std::string>> items;
        for (const auto& [name, value] : table) {
            items.emplace_back(position_of(value),
                               fmt::format("{}={}", name.str(), text_of(field, value)));
        }
        std::ranges::sort(items);
        const auto texts = items | std::views::values;
        return {texts.begin(), texts.end()};
    }

    /// `method` keeps its list as one text.
    static void set_assignments(ReadOptions& options, const Option& option, const Names& items) {
        for (const std::string& item : items) {
            if (option.repeatable()) {
                (options.*option.list).push_back(item);
            } else {
                std::string& text = options.*option.text;
                text += fmt::format(R"({}"{}")", text.empty() ? "" : ",",
                                    detail::replace_all(item, "\"", "\"\""));
            }
        }
    }

    static const Option& find_option(std::string_view field) {
        const std::string flag = detail::replace_all(std::string(field), "_", "-");
        Names fields{"file"};
        for (const Option& option : options()) {
            fields.emplace_back(option.name == "table" ? "name" : option.name);
            if (flag == option.name || flag == fields.back()) {
                return option;
            }
        }
        fail(ErrorKind::data, "unknown field '{}'; {}", field, detail::suggest(field, fields));
    }

    static std::string text_of(std::string_view field, const toml::node& value) {
        if (value.is_string()) {
            return value.as_string()->get();
        }
        if (value.is_integer()) {
            return std::to_string(value.as_integer()->get());
        }
        if (value.is_floating_point()) {
            return fmt::format("{}", value.as_floating_point()->get());
        }
        fail(ErrorKind::data, "'{}' takes text in quotes or a number here", field);
    }

    fs::path path_;
    std::vector<Entry> entries_;
};

std::vector<LoadedTable> read_tables(const fs::path& manifest, const Progress& progress) {
    std::vector<LoadedTable> tables;
    Names names;
    for (const Entry& entry : ManifestParser(manifest).parse()) {
        tables.push_back(
            at_place(entry.place, [&] { return read_table(entry.file, entry.options, progress); }));
        if (contains(names, tables.back().table.name())) {
            fail(ErrorKind::data, "{}: there is a table '{}' already; give this one another name",
                 entry.place, tables.back().table.name());
        }
        names.push_back(tables.back().table.name());
    }
    return tables;
}

} // namespace

std::vector<LoadedTable> read_manifest(const fs::path& manifest, const Progress& progress) {
    try {
        return read_tables(manifest, progress);
    } catch (const Error& error) {
        // A senseless option is the fault of the file here, not of the call.
        throw Error(error.kind() == ErrorKind::usage ? ErrorKind::data : error.kind(),
                    error.what());
    }
}

} // namespace texeldb::datasets
