#include "accessors/includes.hpp"

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/os.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <charconv>

namespace texeldb::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view header_name = "texeldb.cl";

std::string_view trimmed_left(std::string_view text) {
    return text.substr(std::min(text.size(), text.find_first_not_of(" \t\r")));
}

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    return line;
}

/// The line without its comments. `in_comment` carries a block comment from line to line.
std::string code_of(std::string_view line, bool& in_comment) {
    std::string code;
    char quote = 0;
    for (std::size_t i = 0; i < line.size(); ++i) {
        const std::string_view pair = line.substr(i, 2);
        if (in_comment || (quote == 0 && pair == "/*")) {
            const bool toggles = !in_comment || pair == "*/";
            in_comment = in_comment != toggles;
            i += toggles ? 1 : 0;
        } else if (quote == 0 && pair == "//") {
            break;
        } else if (quote != 0 && line[i] == '\\') {
            code += pair;
            ++i;
        } else {
            const bool opens = quote == 0 && (line[i] == '"' || line[i] == '\'');
            quote = opens || line[i] == quote ? static_cast<char>(quote ^ line[i]) : quote;
            code += line[i];
        }
    }
    return code;
}

struct Directive {
    std::string_view word;
    std::string_view rest;

    explicit Directive(std::string_view code) {
        code = trimmed_left(code);
        if (code.starts_with('#')) {
            code = trimmed_left(code.substr(1));
            word = code.substr(0, code.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
            rest = trimmed_left(code.substr(word.size()));
        }
    }

    /// Empty unless this includes a file by name.
    [[nodiscard]] std::string_view included() const {
        if (word != "include" || !(rest.starts_with('"') || rest.starts_with('<'))) {
            return {};
        }
        const std::size_t end = rest.find(rest[0] == '"' ? '"' : '>', 1);
        return end == std::string_view::npos ? std::string_view() : rest.substr(1, end - 1);
    }
};

std::string line_directive(std::size_t line, const std::string& file) {
    return fmt::format(
        "#line {} \"{}\"\n", line,
        replace_all(replace_all(replace_all(file, "\\", "/"), "\"", "'"), "\n", " "));
}

class Resolver {
public:
    Resolver(const BuildOptions& options, std::string_view header)
        : options_(options), header_(header) {}

    std::string resolve(std::string_view source) && {
        paste(source, os::path_from(options_.name));
        return has_header_ ? out_ : header_text() + out_;
    }

private:
    [[nodiscard]] std::string header_text() const {
        return line_directive(1, std::string(header_name)).append(header_);
    }

    void paste(std::string_view text, const fs::path& file) {
        std::error_code ignored;
        open_files_.push_back(fs::weakly_canonical(file, ignored));
        const std::size_t start = out_.size();
        bool once = false;
        bool in_comment = false;
        out_ += line_directive(1, os::utf8_of(file));
        text.remove_prefix(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
        for (std::size_t number = 1; !text.empty(); ++number) {
            const std::string_view line = take_line(text);
            const bool began_in_comment = in_comment;
            const std::string code = code_of(line, in_comment);
            const Directive directive(code);
            const bool is_once = directive.word == "pragma" && directive.rest.starts_with("once");
            once = once || is_once;
            if (is_once || !directive.included().empty()) {
                out_ += began_in_comment ? "*/\n" : "";
                if (!is_once) {
                    include(directive.included(), file, number);
                }
                out_ += line_directive(number, os::utf8_of(file)) + (in_comment ? "/*\n" : "\n");
                continue;
            }
            out_.append(line).append("\n");
            // A #line in a skipped block is skipped too, so the count is set again after each.
            const bool ends_block = directive.word == "endif" || directive.word.starts_with("el");
            if (ends_block && !in_comment && line.find('\\') == std::string_view::npos) {
                out_ += line_directive(number + 1, os::utf8_of(file));
            }
        }
        if (once) {
            out_.insert(start,
                        fmt::format("#ifndef TEXELDB_ONCE_{0:x}\n#define TEXELDB_ONCE_{0:x}\n",
                                    hash_text(os::utf8_of(open_files_.back()))));
            out_ += "#endif\n";
        }
        open_files_.pop_back();
    }

    [[nodiscard]] std::optional<fs::path> find(std::string_view name,
                                               const fs::path& includer) const {
        std::vector<fs::path> folders = options_.include_folders;
        folders.insert(folders.begin(), includer.parent_path());
        for (const fs::path& folder : folders) {
            std::error_code ignored;
            if (fs::is_regular_file(folder / os::path_from(name), ignored)) {
                return folder / os::path_from(name);
            }
        }
        return std::nullopt;
    }

    void include(std::string_view name, const fs::path& includer, std::size_t line) {
        if (os::path_from(name).filename() == header_name) {
            out_ += header_text(); // Never a saved copy, which may be stale.
            has_header_ = true;
            return;
        }
        const auto file = find(name, includer);
        if (!file) {
            // The line may be in a block that is skipped, so only the compiler may object.
            const bool has_own_folders = options_.compiler_options.find("-I") != std::string::npos;
            out_ += line_directive(line, os::utf8_of(includer));
            out_ +=
                has_own_folders
                    ? fmt::format("#include \"{}\"\n", name)
                    : fmt::format("#error cannot find \"{}\"; add its folder to include_folders\n",
                                  name);
            return;
        }
        constexpr std::size_t most_bytes = std::size_t{256} << 20;
        if (out_.size() > most_bytes) {
            fail(ErrorKind::build, "{}:{}: the includes add up to over {}", os::utf8_of(includer),
                 line, format_bytes(most_bytes));
        }
        // A file that includes itself, however indirectly, must have a guard and so adds nothing.
        std::error_code ignored;
        if (std::ranges::count(open_files_, fs::weakly_canonical(*file, ignored)) == 0) {
            paste(os::read_text_file(*file), *file);
        }
    }

    const BuildOptions& options_;
    std::string_view header_;
    std::string out_;
    std::vector<fs::path> open_files_;
    bool has_header_ = false;
};

/// "file:line" for a line of resolved source, counted from 1.
std::string place_of_line(std::string_view resolved, std::size_t wanted) {
    std::string_view file;
    std::size_t number = 1;
    for (; wanted > 1 && !resolved.empty(); --wanted) {
        const Directive directive(take_line(resolved));
        ++number;
        if (const std::size_t quote = directive.rest.find('"'); directive.word == "line") {
            std::from_chars(directive.rest.data(), directive.rest.data() + directive.rest.size(),
                            number);
            file = quote == std::string_view::npos
                       ? file
                       : directive.rest.substr(quote + 1, directive.rest.rfind('"') - quote - 1);
        }
    }
    return fmt::format("{}:{}", file, number);
}

} // namespace

std::string with_true_lines(std::string log, std::string_view resolved) {
    const bool is_users_name = resolved.find("input.cl\"") != std::string_view::npos;
    const std::string_view mark =
        is_users_name || log.find("<kernel>:") != std::string::npos ? "<kernel>:" : "input.cl:";
    for (auto at = log.find(mark); at != std::string::npos; at = log.find(mark, at + 1)) {
        std::size_t line = 0;
        const char* const start = log.data() + at;
        const char* const end =
            std::from_chars(start + mark.size(), log.data() + log.size(), line).ptr;
        if (line != 0) {
            log.replace(at, static_cast<std::size_t>(end - start), place_of_line(resolved, line));
        }
    }
    return log;
}

std::string resolve_includes(std::string_view source, const BuildOptions& options,
                             std::string_view header) {
    return Resolver(options, header).resolve(source);
}

} // namespace texeldb::detail
