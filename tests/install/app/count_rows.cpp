#include <texeldb/datasets.hpp>

#include <iostream>

int main() { std::cout << texeldb::datasets::read_table("airports.csv").table.rows() << '\n'; }
