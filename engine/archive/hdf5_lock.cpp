#include <texeldb/hdf5_lock.hpp>

#include <hdf5.h>

#include <mutex>

namespace texeldb {

struct Hdf5Lock::State {
    std::unique_lock<std::recursive_mutex> lock;
    // The error printer belongs to the application, so it is put back.
    H5E_auto2_t printer = nullptr;
    void* printer_data = nullptr;
};

Hdf5Lock::Hdf5Lock() {
    static std::recursive_mutex mutex;
    state_ = std::make_unique<State>(State{std::unique_lock(mutex)});
    H5Eget_auto2(H5E_DEFAULT, &state_->printer, &state_->printer_data);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Hdf5Lock::~Hdf5Lock() { H5Eset_auto2(H5E_DEFAULT, state_->printer, state_->printer_data); }

} // namespace texeldb
