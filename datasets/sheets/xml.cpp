#include "sheets/xml.hpp"

#include "text/decoder.hpp"

#include <expat.h>

#include <exception>

namespace texeldb::datasets::xlsx {
namespace {

constexpr std::size_t deepest_nesting = 64;

std::string_view local_name(std::string_view name) { return name.substr(name.rfind(':') + 1); }

class XmlParser {
public:
    explicit XmlParser(const XmlEvents& events)
        : events_(events), parser_(XML_ParserCreate(nullptr), XML_ParserFree) {
        if (!parser_) {
            throw std::bad_alloc();
        }
        XML_SetUserData(parser_.get(), this);
        XML_SetElementHandler(parser_.get(), call<&XmlParser::open>, call<&XmlParser::close>);
        XML_SetCharacterDataHandler(parser_.get(), call<&XmlParser::add_text>);
        XML_SetStartDoctypeDeclHandler(parser_.get(), call<&XmlParser::refuse_doctype>);
    }
    XmlParser(const XmlParser&) = delete;
    XmlParser& operator=(const XmlParser&) = delete;

    /// No bytes mean the end.
    void feed(const char* bytes, std::size_t count) {
        const XML_Status status =
            XML_Parse(parser_.get(), bytes, static_cast<int>(count), count == 0 ? 1 : 0);
        if (error_) {
            std::rethrow_exception(error_);
        }
        if (status != XML_STATUS_OK) {
            fail(ErrorKind::data, "its XML is damaged at byte {} ({})",
                 XML_GetCurrentByteIndex(parser_.get()),
                 XML_ErrorString(XML_GetErrorCode(parser_.get())));
        }
        bytes_since_tag_ += count;
        if (bytes_since_tag_ > limits::string_bytes) {
            fail(ErrorKind::data, "its XML has a text or a tag beyond the limit of {}",
                 detail::format_bytes(limits::string_bytes));
        }
    }

private:
    /// An exception must not pass through expat, which is C.
    template <auto Handler, class... Args>
    static void call(void* data, Args... args) {
        auto& self = *static_cast<XmlParser*>(data);
        try {
            if (!self.error_) {
                (self.*Handler)(args...);
            }
        } catch (...) {
            self.error_ = std::current_exception();
            XML_StopParser(self.parser_.get(), XML_FALSE);
        }
    }

    void open(const char* name, const char** attributes) {
        if (path_.size() > deepest_nesting) {
            fail(ErrorKind::data, "its XML is nested more than {} deep", deepest_nesting);
        }
        if (events_.open) {
            events_.open({local_name(name), path_.back(), attributes});
        }
        path_.emplace_back(local_name(name));
        text_.clear();
        bytes_since_tag_ = 0;
    }

    void close(const char* name) {
        path_.pop_back();
        if (events_.close) {
            events_.close(local_name(name), path_.back(), text_);
        }
        text_.clear();
    }

    void add_text(const char* text, int size) { text_.append(text, size); }

    void refuse_doctype(const char*, const char*, const char*, int) {
        fail(ErrorKind::data, "its XML declares a document type, which a workbook may not");
    }

    const XmlEvents& events_;
    std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_;
    Names path_{""};
    std::string text_;
    std::size_t bytes_since_tag_ = 0;
    std::exception_ptr error_;
};

/// Removes the escapes that `text` starts with, and gives their UTF-16.
std::string take_escapes(std::string_view& text) {
    std::string units;
    for (; text.size() >= 7 && text.starts_with("_x") && text[6] == '_'; text.remove_prefix(7)) {
        std::uint16_t unit = 0;
        if (std::from_chars(&text[2], &text[6], unit, 16).ptr != &text[6]) {
            break;
        }
        units += {static_cast<char>(unit >> 8), static_cast<char>(unit)};
    }
    return units;
}

} // namespace

std::string_view Tag::operator[](std::string_view attribute) const {
    for (const char* const* each = attributes; *each != nullptr; each += 2) {
        if (local_name(each[0]) == attribute && !std::string_view(each[0]).starts_with("xmlns")) {
            return each[1];
        }
    }
    return {};
}

void parse_xml(const ReadBytes& read, const XmlEvents& events) {
    XmlParser parser(events);
    std::string chunk(std::size_t{1} << 18, '\0');
    for (std::size_t count = 1; count != 0 && !(events.has_enough && events.has_enough());) {
        count = read(chunk.data(), chunk.size());
        parser.feed(chunk.data(), count);
    }
}

std::string unescaped(std::string_view text) {
    std::string plain;
    for (std::size_t at = 0; (at = text.find("_x")) != std::string_view::npos;) {
        plain += text.substr(0, at);
        text.remove_prefix(at);
        if (const std::string units = take_escapes(text); !units.empty()) {
            plain += Transcoder("utf-16be").to_utf8(units);
        } else {
            plain += '_';
            text.remove_prefix(1);
        }
    }
    return plain += text;
}

} // namespace texeldb::datasets::xlsx
