// The open scene as the interface sees it. Loading, patching and saving happen on a thread of their own, in order.
#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "viewer/snapshot.h"
#include "viewer/user_state.h"

namespace blitray {

class Workspace {
public:
    // What is left to do on the interface's thread once a task has succeeded, and the scene is up to date.
    using Then = std::function<void()>;

    // Called on the interface's thread, from update().
    struct Listener {
        std::function<void(const Error&)> on_failure;
        std::function<void(OpenScene::Change, bool differs)> on_disk_change;
    };

    // `wake` is called from the workspace's thread when update() has something to take.
    Workspace(Listener listener, std::function<void()> wake);
    ~Workspace();

    // Returns whether there is a new snapshot.
    bool update();

    const Snapshot& snapshot() const { return *snapshot_; }

    // With the overlay: values that are being dragged, or are not in the snapshot yet.
    const Scene& scene() const { return scene_; }
    std::vector<FieldEdit> overlay() const;
    uint64_t version() const { return version_; }

    // A drag is any number of previews and one commit. They may only change values that move no item.
    void preview(const std::vector<FieldEdit>& edits);
    void commit();
    void cancel_preview();
    bool is_previewing() const { return !previewed_.empty(); }

    // While a task may change which items there are, no edit is taken, since it names its items by index.
    bool is_rearranging() const { return rearranging_ > 0; }
    bool is_idle() const { return unfinished_ == 0; }
    bool has_unsaved_edits() const { return snapshot_->is_modified || !committed_.empty() || is_previewing(); }

    // What is being read, if that has been going on for long enough to show.
    std::string activity() const;

    void edit(const std::string& label, std::function<void(Draft&)> change, Then then = {});

    // Any other work on the open scene. If it throws, `failed` or else the listener hears of it.
    void run(std::function<void(OpenScene&)> task, Then then = {}, std::function<void(const Error&)> failed = {});

    // If that fails the scene stays, and the file is tried again when it changes, until something is edited.
    void open(const std::filesystem::path& file, const LoadOptions& options, const Then& then,
              const std::function<void(const Error&)>& failed);
    void open_starter(const LoadOptions& options = {});
    void restore(const AbandonedEdits& abandoned, Then then);

    // For closing on purpose, so that the next start offers nothing.
    void discard_edits() { keeps_edits_ = false; }

private:
    struct Task {
        std::function<void()> work;
        Then then;
        std::function<void(const Error&)> failed;
        bool rearranges = true;
    };
    struct Result {
        std::shared_ptr<const Snapshot> snapshot;
        Scene scene;
        Then then;
    };
    struct Retry {
        FileStamps files;
        Then again;
    };

    void submit(Task task);
    void take_scene(std::unique_ptr<OpenScene> scene);
    void note_reading(const std::filesystem::path& file);
    void serve(const std::stop_token& stop);
    void perform(const Task& task);
    void watch();
    void publish(Result result);

    Listener listener_;
    std::function<void()> wake_;
    std::shared_ptr<const Snapshot> snapshot_;
    Scene scene_;
    std::vector<FieldEdit> previewed_, before_preview_;
    std::deque<std::vector<FieldEdit>> committed_;
    uint64_t version_ = 0;
    int rearranging_ = 0;
    int unfinished_ = 0;
    bool keeps_edits_ = true;

    // Of the workspace's thread.
    std::unique_ptr<OpenScene> open_;
    std::shared_ptr<const Snapshot> latest_;
    uint64_t openings_ = 0;
    std::optional<Retry> retry_;
    RecoveryFile recovery_;

    // Shared.
    mutable std::mutex mutex_;
    std::condition_variable_any has_task_;
    std::deque<Task> tasks_;
    std::vector<Result> results_;
    FileStamps files_read_;
    std::string reading_;
    std::optional<std::chrono::steady_clock::time_point> busy_since_;
    std::jthread thread_;
};

}  // namespace blitray
