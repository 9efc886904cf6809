// What every ObjectStore promises. The tests run in a scratch folder, or below the URL in
// $BAYOU_TEST_STORE, with the storage options that the environment holds.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <numeric>

#include <gtest/gtest.h>

#include "base/error.h"
#include "base/workers.h"
#include "store/local_store.h"
#include "support/error_class.h"
#include "support/scratch_folder.h"

#ifdef BAYOU_CLOUDS
#include "cloud/cloud_store.h"
#endif

namespace bayou::store {
namespace {

using Names = std::vector<std::string>;

class StoreTest : public ::testing::Test {
 protected:
  StoreTest() {
#ifdef BAYOU_CLOUDS
    if (const char* url = std::getenv("BAYOU_TEST_STORE")) {
      root_ = Format("{}/{}", url, RandomUuid());
      store_ = cloud::MakeCloudStore();
    }
#endif
  }

  std::string At(std::string_view name) const { return Format("{}/{}", root_, name); }

  void Write(std::string_view name, std::string_view text) {
    ASSERT_EQ(store_->PutIfAbsent(At(name), AsBytes(text)), PutOutcome::kCreated) << name;
  }

  std::string Text(std::string_view name) {
    const std::optional<Buffer> content = store_->Read(At(name));
    return content ? std::string(AsText(content->bytes())) : "missing";
  }

  // Folders end in a slash.
  Names Listed(const std::string& folder, std::string_view after = {}) {
    Names names;
    for (const ObjectInfo& object : store_->List(folder, after)) {
      names.push_back(object.name + (object.is_folder ? "/" : ""));
    }
    return names;
  }

  testing::ScratchFolder scratch_;
  std::string root_ = scratch_.path();
  std::shared_ptr<ObjectStore> store_ = MakeLocalStore();
};

std::string Slice(const InputFile& file, int64_t offset, size_t size) {
  std::string text(size, '?');
  file.ReadAt(offset, {reinterpret_cast<uint8_t*>(text.data()), size});
  return text;
}

// No two of its words are the same.
std::string Pattern(size_t size) {
  std::vector<uint32_t> words(size / sizeof(uint32_t) + 1);
  std::iota(words.begin(), words.end(), 0);
  return {reinterpret_cast<const char*>(words.data()), size};
}

TEST_F(StoreTest, OnlyTheFirstPutIfAbsentWins) {
  Write("log/1", "first");
  EXPECT_EQ(store_->PutIfAbsent(At("log/1"), AsBytes("second")), PutOutcome::kExists);
  EXPECT_EQ(Text("log/1"), "first");
  EXPECT_EQ(Listed(At("log")), Names{"1"});
}

TEST_F(StoreTest, ARaceHasOneWinner) {
  constexpr int kRacers = 8;
  for (const char* name : {"a", "b", "c", "d"}) {
    std::atomic<int> winners = 0;
    std::atomic<size_t> winner = 0;
    Workers(kRacers).ForEach(kRacers, [&](size_t i) {
      if (store_->PutIfAbsent(At(name), AsBytes(std::to_string(i))) != PutOutcome::kCreated) return;
      ++winners;
      winner = i;
    });
    EXPECT_EQ(winners, 1);
    EXPECT_EQ(Text(name), std::to_string(winner));
  }
}

TEST_F(StoreTest, PutReplaces) {
  Write("hint", "old");
  store_->Put(At("hint"), AsBytes("new"));
  EXPECT_EQ(Text("hint"), "new");
}

TEST_F(StoreTest, ListsOneLevelInByteOrderAfterAName) {
  for (const char* name : {"b.c", "a", "b/x", "b/y/z", "c", "B", "bb"}) {
    Write(name, name);
  }
  EXPECT_EQ(Listed(root_), (Names{"B", "a", "b/", "b.c", "bb", "c"}));
  EXPECT_EQ(Listed(root_, "a"), (Names{"b/", "b.c", "bb", "c"}));
  EXPECT_EQ(Listed(root_, "b"), (Names{"b.c", "bb", "c"}));
  EXPECT_EQ(Listed(At("b")), (Names{"x", "y/"}));
  EXPECT_EQ(Listed(At("missing")), Names{});
}

TEST_F(StoreTest, ListsAndDeletesMoreThanAPage) {
  Names names;
  Names paths;
  const auto upload = store_->BeginUpload();
  for (int i = 0; i < 1010; ++i) {
    paths.push_back(At(names.emplace_back(Format("{:04}", i))));
    upload->Create(paths.back())->Close();
  }
  upload->Sync();
  upload->Keep();
  EXPECT_EQ(Listed(root_), names);
  EXPECT_EQ(Listed(root_, "0004"), Names(names.begin() + 5, names.end()));

  paths.back() = At("missing");
  store_->Delete(paths);
  EXPECT_EQ(Listed(root_), Names{names.back()});
}

TEST_F(StoreTest, NamesAreTakenAsTheyAre) {
  Names names = {"a b",     "a+b",   "100%",   "a%20b",  "k=v",
                 "k=a%2Fb", "größe", "日本語", "a&b<c>", "a#b?c"};
  for (const std::string& name : names) {
    Write(name + "/" + name, name);
  }
  for (const std::string& name : names) {
    EXPECT_EQ(Text(name + "/" + name), name);
    EXPECT_EQ(Listed(At(name)), Names{name});
    store_->Delete(Names{At(name + "/" + name)});
    EXPECT_EQ(Text(name + "/" + name), "missing");
  }
}

TEST_F(StoreTest, StatTellsFilesFromFolders) {
  Write("folder/file", "abc");
  Write("folder.sorts-between", "");
  const ObjectInfo file = store_->Stat(At("folder/file")).value();
  EXPECT_EQ(file.name, "file");
  EXPECT_EQ(file.size, 3);
  EXPECT_FALSE(file.is_folder);
  EXPECT_EQ(file.modified_millis, store_->List(At("folder"))[0].modified_millis);
  EXPECT_TRUE(store_->Stat(At("folder")).value().is_folder);
  EXPECT_FALSE(store_->Stat(At("fold")));
}

TEST_F(StoreTest, AFolderLastsFromItsCreationToItsDeletion) {
  store_->CreateFolder(At("a"));
  EXPECT_TRUE(store_->Stat(At("a")).value().is_folder);
  EXPECT_EQ(Listed(At("a")), Names{});

  Write("a/b/c", "gone");
  Write("ab", "stays");
  store_->DeleteFolder(At("a"));
  EXPECT_FALSE(store_->Stat(At("a")));
  EXPECT_EQ(Listed(root_), Names{"ab"});
}

TEST_F(StoreTest, AnUploadDeletesItsFilesUnlessKept) {
  Write("source", "0123456789");
  for (const bool keep : {false, true}) {
    auto upload = store_->BeginUpload();
    auto file = upload->Create(At("p=1/data"));
    file->Append(AsBytes("a"));
    file->AppendFrom(*store_->Open(At("source")), 2, 3);
    file->Close();
    EXPECT_EQ(Text("p=1/data"), "a234");
    upload->Sync();
    if (keep) upload->Keep();
    upload.reset();
    EXPECT_EQ(Text("p=1/data"), keep ? "a234" : "missing");
  }
}

TEST_F(StoreTest, AFileThatWasNeverClosedLeavesNothing) {
  store_->BeginUpload()->Create(At("data"))->Append(AsBytes(Pattern(9 << 20)));
  EXPECT_EQ(Listed(root_), Names{});
}

TEST_F(StoreTest, ALargeFileReadsBackInLittleMemory) {
  const std::string content = Pattern((17 << 20) + 5);
  store_->LimitMemory(6 << 20);
  const auto upload = store_->BeginUpload();
  const auto output = upload->Create(At("data"));
  for (size_t done = 0; done < content.size(); done += 3'000'001) {
    output->Append(AsBytes(std::string_view(content).substr(done, 3'000'001)));
  }
  output->Close();
  upload->Sync();

  const auto file = store_->Open(At("data"));
  ASSERT_EQ(file->size(), content.size());
  const Prefetched most = file->Prefetch(std::array{ByteRange{100, 12 << 20}, ByteRange{50, 99}});
  Workers(4).ForEach(40, [&](size_t i) {
    const size_t offset = i * 7'654'321 % content.size();
    const std::string expected = content.substr(offset, i * i * 1000);
    EXPECT_TRUE(Slice(*file, offset, expected.size()) == expected) << offset;
  });
  EXPECT_EQ(Slice(*file, file->size() - 8, 8), content.substr(content.size() - 8));
}

TEST_F(StoreTest, AListedObjectOpensAsItIsNow) {
  for (const char* content : {"old", "new"}) {
    // The store must not take its own earlier write for the one that the upload made.
    const auto upload = store_->BeginUpload();
    const auto output = upload->Create(At("commit"));
    output->Append(AsBytes(content));
    output->Close();
    upload->Sync();
    EXPECT_EQ(Slice(*store_->OpenListed(root_, store_->List(root_).at(0)), 0, 3), content);
    EXPECT_EQ(Text("commit"), content);
  }
}

TEST_F(StoreTest, AnEmptyFileIsAFile) {
  Write("empty", "");
  EXPECT_EQ(Text("empty"), "");
  EXPECT_EQ(store_->Open(At("empty"))->size(), 0);
  EXPECT_FALSE(store_->Stat(At("empty")).value().is_folder);
}

TEST_F(StoreTest, ReadingWhatIsNotThereFails) {
  EXPECT_EQ(testing::ErrorClassOf([&] { store_->Open(At("missing")); }), "PATH_NOT_FOUND");
  EXPECT_EQ(testing::ErrorClassOf([&] { Slice(*store_->Open(At("missing"), 9), 0, 9); }),
            "PATH_NOT_FOUND");
  Write("short", "ab");
  EXPECT_EQ(testing::ErrorClassOf([&] { Slice(*store_->Open(At("short")), 0, 3); }), "IO_ERROR");
}

}  // namespace
}  // namespace bayou::store
