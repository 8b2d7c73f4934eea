// Each OpenCL call and each command fails in turn. Either the answers are right or there is an
// error.

#include "faults/rig.hpp"

#include <CL/cl.h>

#include <future>

namespace texeldb::test {
namespace {

using layer::Fault;
using layer::Stage;
using testing::AnyOf;
using testing::HasSubstr;

const std::vector<Fault> kinds_of_fault{{.stage = Stage::call},
                                        {.stage = Stage::call, .lasts = true},
                                        {.stage = Stage::command},
                                        {.stage = Stage::command, .lasts = true}};

struct Attempt {
    std::string struck; ///< Empty if the work ended before the fault's turn.
    bool refused = false;
};

Attempt attempt(const Fault& fault, const std::function<Answers()>& work, const Answers& right) {
    layer::inject(fault);
    try {
        const Answers answers = work();
        const std::string struck = layer::heal();
        EXPECT_EQ(answers, right) << "after " << struck << " failed";
        return {struck, false};
    } catch (const Error& error) {
        const std::string struck = layer::heal();
        EXPECT_NE(struck, "") << error.what();
        EXPECT_THAT(error.kind(), AnyOf(ErrorKind::device, ErrorKind::build)) << error.what();
        EXPECT_THAT(error.what(), HasSubstr("CL_")) << "after " << struck << " failed";
        return {struck, true};
    }
}

/// Moves each kind of fault through the trial, one call or command at a time.
void sweep(const std::function<Attempt(const Fault&)>& trial) {
    const auto held = layer::references();
    int faults = 0;
    for (Fault fault : kinds_of_fault) {
        int errors = 0;
        for (;; ++fault.spared, ++faults) {
            SCOPED_TRACE(testing::Message()
                         << (fault.stage == Stage::call ? "call " : "command ") << fault.spared
                         << (fault.lasts ? " and all later ones" : ""));
            const Attempt outcome = trial(fault);
            ASSERT_EQ(layer::references(), held) << "after " << outcome.struck << " failed";
            if (outcome.struck.empty() || testing::Test::HasFailure()) {
                break;
            }
            errors += outcome.refused ? 1 : 0;
        }
        EXPECT_TRUE(errors > 0 || !fault.lasts) << "is the layer named in OPENCL_LAYERS?";
    }
    testing::Test::RecordProperty("faults", faults);
}

class FailingUse : public Layered, public testing::WithParamInterface<Use> {};
INSTANTIATE_TEST_SUITE_P(, FailingUse, testing::ValuesIn(uses()),
                         testing::PrintToStringParamName());

TEST_P(FailingUse, IsRightOrAnErrorAndThenRecovers) {
    layer::wear({.discrete_gpu = true}); // Only such a device stages its copies.
    const Database healthy(shop(), quiet_options());
    Options options = quiet_options();
    options.queue = healthy.queue();
    const Answers right = GetParam().run(Database(shop(), options));
    sweep([&](const Fault& fault) {
        const Database db(shop(), options);
        Attempt outcome = attempt(fault, [&] { return GetParam().run(db); }, right);
        if (!fault.lasts) {
            EXPECT_EQ(GetParam().run(db), right) << "once " << outcome.struck << " works again";
        }
        return outcome;
    });
}

Answers look_up(const Database& db) { return use_named("lookup").run(db); }

Answers hosts_answers() { return look_up(Database(shop(), {.device = "host"})); }

class FailingOpen : public Layered, public testing::WithParamInterface<Storage> {};
INSTANTIATE_TEST_SUITE_P(, FailingOpen,
                         testing::Values(Storage::buffer, Storage::image, Storage::image_buffer,
                                         Storage::automatic),
                         [](const auto& tested) { return std::to_string(tested.index); });

TEST_P(FailingOpen, IsRightOrAnErrorOrSaysWhereItWent) {
    const Answers right = hosts_answers();
    const Database healthy(shop(), quiet_options(GetParam()));
    sweep([&](const Fault& fault) {
        std::optional<Database> db;
        Attempt outcome = attempt(fault,
                                  [&] {
                                      db.emplace(shop(), quiet_options(GetParam()));
                                      return Answers{};
                                  },
                                  {});
        if (db) {
            EXPECT_EQ(look_up(*db), right) << db->describe();
            if (db->device().name != healthy.device().name) {
                EXPECT_THAT(db->describe(), mentions("device: " + db->device().name, "CL_"));
            }
        }
        return outcome;
    });
}

using FailingDevice = Layered;

TEST_F(FailingDevice, TheLayerSeesEveryKindOfHandle) {
    layer::wear({.discrete_gpu = true});
    const Database db(shop(), quiet_options());
    const DeviceResult result = db.table("items").lookup(db.upload(Longs{0}));
    const auto pinned = db.allocate_pinned(16);
    const auto program = Handle<cl_program>::adopt(db.build("__kernel void run() {}"));
    using testing::Key;
    EXPECT_THAT(layer::references(),
                testing::ElementsAre(Key("context"), Key("event"), Key("kernel"), Key("mapping"),
                                     Key("memory"), Key("program"), Key("queue")));
    result.wait();
}

TEST_F(FailingDevice, FallsBackToABufferWhenNoImageCanBeMade) {
    layer::inject({.lasts = true, .function = "clCreateImage"});
    const Database db(shop(), quiet_options(Storage::automatic));
    EXPECT_EQ(db.storage(), Storage::buffer);
    EXPECT_EQ(look_up(db), hosts_answers());
    EXPECT_THAT(error_of([] { return Database(shop(), quiet_options(Storage::image)); }),
                mentions("make an image", "CL_MEM_OBJECT_ALLOCATION_FAILURE", "out of memory"));
}

TEST_F(FailingDevice, FallsBackToTheHostWhenNoContextCanBeMade) {
    layer::inject({.lasts = true, .function = "clCreateContext"});
    Options options = quiet_options();
    options.device = "auto";
    const Database db(shop(), options);
    EXPECT_THAT(db.describe(), mentions("device: host", "could not open", "CL_OUT_OF_RESOURCES"));
    EXPECT_EQ(look_up(db), hosts_answers());
    options.device = "0";
    EXPECT_THAT(error_of([&] { return Database(shop(), options); }),
                mentions("no usable OpenCL device matches '0'", "CL_OUT_OF_RESOURCES"));
}

TEST_F(FailingDevice, NamesTheTableAndDeviceWhenNothingBuilds) {
    const Database db(shop(), quiet_options());
    layer::inject({.lasts = true, .function = "clBuildProgram"});
    EXPECT_THAT(error_of([&] { return look_up(db); }),
                mentions("table 'items'", "did not build", db.device().name));
}

// Otherwise the copy would land in memory that the failed call has freed.
TEST_F(FailingDevice, AFailedWaitOutlastsItsCopy) {
    const Database db(shop(), quiet_options());
    const DeviceColumn column = db.upload(Longs{1, 2, 3});
    const Event gate = Event::adopt(clCreateUserEvent(db.context(), nullptr));
    cl_event waits = gate.get();
    ASSERT_EQ(clEnqueueBarrierWithWaitList(db.queue(), 1, &waits, nullptr), CL_SUCCESS);

    layer::inject({.function = "clFlush"});
    auto download = std::async(std::launch::async,
                               [&] { return error_of([&] { return db.download(column); }); });
    EXPECT_EQ(download.wait_for(std::chrono::milliseconds(300)), std::future_status::timeout);
    clSetUserEventStatus(gate.get(), CL_COMPLETE);
    EXPECT_THAT(download.get(), mentions("CL_OUT_OF_RESOURCES"));
}

TEST_F(FailingDevice, TuningGivesAnErrorWhenTheDeviceIsLost) {
    layer::inject({.stage = Stage::command, .lasts = true, .function = "clEnqueueNDRangeKernel"});
    EXPECT_THAT(error_of([] { return tune(shop()); }), mentions("CL_"));
}

} // namespace
} // namespace texeldb::test
