#include "run/replacement.hpp"

#include "layout/quantities.hpp"
#include "layout/texels.hpp"

namespace texeldb::detail {
namespace {

/// Anything else may show in a batch kernel's text, even where the accessors stay the same.
bool differ_only_in_values(const TableData& a, const TableData& b) {
    return a.kind() == TableKind::grid && !a.keys && axes_identity(a) == axes_identity(b) &&
           a.lattice.has_holes == b.lattice.has_holes;
}

} // namespace

std::optional<InPlace> replace_in_place(const DeviceTables& old, const Pack& pack,
                                        std::size_t number) {
    std::optional<Patch> patch = patch_for(old.layouts[number], pack.tables()[number]);
    if (!patch) {
        return std::nullopt;
    }
    Changes changes(patch->row);
    if (!old.store.can_take(changes)) {
        return std::nullopt;
    }
    std::vector<TableLayout> layouts = old.layouts;
    layouts[number] = std::move(patch->layout);
    for (std::size_t i = 0; i < layouts.size(); ++i) {
        layouts[i].table = pack.tables()[i]; // The others may have a longer dictionary.
    }
    const bool same_text =
        differ_only_in_values(old.layouts[number].data(), layouts[number].data());
    return InPlace{std::make_unique<DeviceTables>(old, std::move(layouts), old.store, same_text),
                   std::move(changes)};
}

std::unique_ptr<const DeviceTables> replace_elsewhere(const DeviceTables& old, const Pack& pack,
                                                      std::size_t number, bool may_change_storage) {
    const Texels texels(pack.tables(), old.options);
    StoragePlan plan = old.store.plan();
    plan.texels = texels.row.texels();
    if (may_change_storage && !plan.obstacle(old.device->info()).empty()) {
        plan = StoragePlan::make(Storage::buffer, plan.texels, false, 0, old.device->info());
    }
    TexelStore store(*old.device, plan, texels.row);
    const bool same_text =
        differ_only_in_values(old.layouts[number].data(), texels.layouts[number].data()) &&
        have_same_accessors(old.layouts, texels.layouts) &&
        store.plan().source() == old.store.plan().source();
    return std::make_unique<DeviceTables>(old, texels.layouts, std::move(store), same_text);
}

bool suit_the_same_kernels(const DeviceTables& a, const DeviceTables& b) {
    return have_same_accessors(a.layouts, b.layouts) &&
           a.store.plan().source() == b.store.plan().source();
}

} // namespace texeldb::detail
