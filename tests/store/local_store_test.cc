#include "store/local_store.h"

#include <gtest/gtest.h>

#include "support/error_class.h"
#include "support/scratch_folder.h"

namespace bayou::store {
namespace {

class LocalStoreTest : public ::testing::Test {
 protected:
  std::string Text(const std::string& name) {
    const std::optional<Buffer> content = store_->Read(folder_ / name);
    return content ? std::string(AsText(content->bytes())) : "missing";
  }

  testing::ScratchFolder folder_;
  std::shared_ptr<ObjectStore> store_ = MakeLocalStore();
};

TEST_F(LocalStoreTest, OnlyTheFirstPutIfAbsentWins) {
  EXPECT_EQ(store_->PutIfAbsent(folder_ / "log/1", AsBytes("first")), PutOutcome::kCreated);
  EXPECT_EQ(store_->PutIfAbsent(folder_ / "log/1", AsBytes("second")), PutOutcome::kExists);
  EXPECT_EQ(Text("log/1"), "first");
  EXPECT_EQ(store_->List(folder_ / "log").size(), 1);
}

TEST_F(LocalStoreTest, ListsInByteOrderAfterAName) {
  for (const char* name : {"b", "a", "c"}) {
    store_->Put(folder_ / name, AsBytes(name));
  }
  const std::vector<ObjectInfo> objects = store_->List(folder_.path(), "a");
  ASSERT_EQ(objects.size(), 2);
  EXPECT_EQ(objects[0].name, "b");
  EXPECT_EQ(objects[1].name, "c");
  EXPECT_TRUE(store_->List(folder_ / "missing").empty());
}

TEST_F(LocalStoreTest, AnUploadDeletesItsFilesUnlessKept) {
  store_->Put(folder_ / "source", AsBytes("0123456789"));
  for (const bool keep : {false, true}) {
    auto upload = store_->BeginUpload();
    auto file = upload->Create(folder_ / "p=1/data");
    file->Append(AsBytes("a"));
    file->AppendFrom(*store_->Open(folder_ / "source"), 2, 3);
    file->Close();
    upload->Sync();
    if (keep) upload->Keep();
    upload.reset();
    EXPECT_EQ(Text("p=1/data"), keep ? "a234" : "missing");
  }
}

TEST_F(LocalStoreTest, ReadingWhatIsNotThereFails) {
  EXPECT_EQ(testing::ErrorClassOf([&] { store_->Open(folder_ / "missing"); }), "PATH_NOT_FOUND");
  store_->Put(folder_ / "short", AsBytes("ab"));
  Buffer target(3);
  const auto read = [&] { store_->Open(folder_ / "short")->ReadAt(0, target.As<uint8_t>()); };
  EXPECT_EQ(testing::ErrorClassOf(read), "IO_ERROR");
}

}  // namespace
}  // namespace bayou::store
