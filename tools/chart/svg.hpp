#pragma once

#include <string>
#include <string_view>

/// Pictures, for the command line and the benchmark.
namespace texeldb::chart {

inline constexpr std::string_view ink = "#222";

/// Text made safe to stand between XML or HTML tags.
std::string escaped(std::string_view text);

/// Roughly how wide `Svg::text` sets it.
double width_of(std::string_view text);

/// An SVG picture on white. Later marks cover earlier ones.
///
/// Text is escaped, so it may be the user's. `attributes` are markup, and must be the program's
/// own.
class Svg {
public:
    /// It shows what lies to the right of `x` and below 0.
    Svg(std::string title, double x, double wide, double high);

    void rectangle(double x, double y, double wide, double high, std::string_view attributes,
                   std::string_view tooltip = {});
    void line(double x1, double y1, double x2, double y2, std::string_view colour);
    void path(std::string_view steps, std::string_view attributes);
    void text(double x, double y, std::string_view text, std::string_view attributes = {});
    /// Defines a grey hatching, and returns the attribute that fills a shape with it.
    std::string_view hatching();

    /// Makes the picture taller, to show another one below what it has.
    void append_below(const Svg& other);

    [[nodiscard]] std::string document() const;

private:
    std::string title_;
    double x_;
    double wide_;
    double high_;
    std::string marks_;
};

} // namespace texeldb::chart
