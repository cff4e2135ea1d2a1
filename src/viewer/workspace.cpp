#include "viewer/workspace.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "viewer/embedded.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// A file counts as settled once two looks agree.
constexpr auto kTimeBetweenLooks = 100ms;

bool same_field(const FieldEdit& a, const FieldEdit& b) { return a.item == b.item && a.field == b.field; }

}  // namespace

Workspace::Workspace(Listener listener, std::function<void()> wake)
    : listener_(std::move(listener)), wake_(std::move(wake)), open_(std::make_unique<OpenScene>(SceneText{})) {
    snapshot_ = latest_ = std::make_shared<Snapshot>(take_snapshot(*open_, nullptr));
    scene_ = *snapshot_->scene;
    thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
}

Workspace::~Workspace() {
    thread_.request_stop();
    thread_.join();
    if (!keeps_edits_) recovery_.clear();
}

bool Workspace::update() {
    std::unique_lock lock(mutex_);
    std::vector<Result> results = std::exchange(results_, {});
    lock.unlock();
    const uint64_t before = version_;
    for (Result& result : results) {
        if (result.snapshot != nullptr) {
            snapshot_ = std::move(result.snapshot);
            scene_ = std::move(result.scene);
            ++version_;
        }
        result.then();
    }
    if (version_ == before) return false;
    for (const FieldEdit& edit : overlay()) put_field(scene_, edit);
    return true;
}

std::vector<FieldEdit> Workspace::overlay() const {
    std::vector<FieldEdit> edits;
    for (const std::vector<FieldEdit>& step : committed_) edits.insert(edits.end(), step.begin(), step.end());
    edits.insert(edits.end(), previewed_.begin(), previewed_.end());
    return edits;
}

void Workspace::preview(const std::vector<FieldEdit>& edits) {
    if (is_rearranging()) return;
    for (const FieldEdit& edit : edits) {
        const FieldValue now = get_field(scene_, edit.item, *edit.field);
        if (now == edit.value) continue;
        if (std::erase_if(previewed_, [&](const FieldEdit& other) { return same_field(edit, other); }) == 0)
            before_preview_.push_back({edit.item, edit.field, now});
        previewed_.push_back(edit);
        put_field(scene_, edit);
        ++version_;
    }
}

void Workspace::cancel_preview() {
    for (const FieldEdit& edit : std::exchange(before_preview_, {})) put_field(scene_, edit);
    previewed_.clear();
    ++version_;
}

void Workspace::commit() {
    for (const FieldEdit& was : std::exchange(before_preview_, {}))
        std::erase_if(previewed_,
                      [&](const FieldEdit& edit) { return same_field(edit, was) && edit.value == was.value; });
    if (previewed_.empty()) return;
    const std::vector<FieldEdit>& edits = committed_.emplace_back(std::exchange(previewed_, {}));
    const auto work = [this, edits] {
        open_->edit(std::string(edits[0].field->key), [&](Draft& draft) {
            for (const FieldEdit& edit : edits) draft.set(edit);
        });
    };
    submit({work, [this] { committed_.pop_front(); },
            [this](const Error& error) {
                committed_.pop_front();
                listener_.on_failure(error);
            },
            false});
}

void Workspace::edit(const std::string& label, std::function<void(Draft&)> change, Then then) {
    if (!is_rearranging())
        run([label, apply = std::move(change)](OpenScene& open) { open.edit(label, apply); }, std::move(then));
}

void Workspace::run(std::function<void(OpenScene&)> task, Then then, std::function<void(const Error&)> failed) {
    commit();
    submit({[this, work = std::move(task)] { work(*open_); }, std::move(then), std::move(failed)});
}

void Workspace::note_reading(const fs::path& file) {
    const std::lock_guard lock(mutex_);
    files_read_.try_emplace(file, stamp_of(file));
    reading_ = file.filename();
}

void Workspace::take_scene(std::unique_ptr<OpenScene> scene) {
    open_ = std::move(scene);
    ++openings_;
    if (!open_->source().empty()) add_recent_file(open_->source());
}

void Workspace::open(const fs::path& file, const LoadOptions& options, const Then& then,
                     const std::function<void(const Error&)>& failed) {
    const auto work = [=, this] {
        try {
            note_reading(file);
            take_scene(
                std::make_unique<OpenScene>(file, options, [this](const fs::path& asset) { note_reading(asset); }));
        } catch (const Error&) {
            const std::lock_guard lock(mutex_);
            retry_ = {files_read_, [=, this] { open(file, options, then, failed); }};
            throw;
        }
    };
    commit();
    submit({work, then, failed});
}

void Workspace::open_starter(const LoadOptions& options) {
    commit();
    submit({[=, this] { take_scene(std::make_unique<OpenScene>(SceneText{kStarterScene}, options)); }, {}, {}});
}

void Workspace::restore(const AbandonedEdits& abandoned, Then then) {
    const auto work = [this, abandoned] {
        const UnsavedEdits& edits = abandoned.edits;
        std::unique_ptr<OpenScene> scene;
        try {
            if (!edits.source.empty()) scene = std::make_unique<OpenScene>(edits.source, LoadOptions{});
        } catch (const Error&) {
            scene = nullptr;  // the edits are whole without their file
        }
        if (scene == nullptr) scene = std::make_unique<OpenScene>(SceneText{});
        Document& document = scene->document();
        document.replace_text("restored edits", rebase_paths(edits.text, edits.folder, document.file().parent_path()));
        if (scene->saved_bytes() != edits.saved_bytes) scene->assume_changed_on_disk();
        take_scene(std::move(scene));
    };
    submit({work,
            [abandoned, next = std::move(then)] {
                abandoned.discard();
                next();
            },
            {}});
}

void Workspace::submit(Task task) {
    ++unfinished_;
    rearranging_ += task.rearranges ? 1 : 0;
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    has_task_.notify_one();
}

std::string Workspace::activity() const {
    const std::lock_guard lock(mutex_);
    if (!busy_since_ || std::chrono::steady_clock::now() - *busy_since_ < 250ms) return "";
    if (files_read_.empty()) return "Applying the change";
    return fmt::format("Reading {} ({} file{} so far)", reading_, files_read_.size(),
                       files_read_.size() == 1 ? "" : "s");
}

void Workspace::serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
        const bool has_task = has_task_.wait_for(lock, stop, kTimeBetweenLooks, [this] { return !tasks_.empty(); });
        Task task;
        if (has_task) {
            task = std::move(tasks_.front());
            tasks_.pop_front();
            busy_since_ = std::chrono::steady_clock::now();
            files_read_.clear();
        }
        lock.unlock();
        has_task ? perform(task) : watch();
        lock.lock();
        busy_since_.reset();
    }
}

void Workspace::perform(const Task& task) {
    std::optional<Error> error;
    retry_.reset();
    try {
        task.work();
    } catch (...) {
        error = current_error();
    }
    const Document& document = open_->document();
    if (open_->is_modified()) {
        recovery_.write({open_->source(), document.file().parent_path(), open_->saved_bytes(), document.text()});
    } else {
        recovery_.clear();
    }
    Snapshot snapshot = take_snapshot(*open_, latest_.get());
    snapshot.opening = openings_;
    latest_ = std::make_shared<Snapshot>(std::move(snapshot));
    publish({latest_, document.scene(), [this, task, error] {
                 --unfinished_;
                 rearranging_ -= task.rearranges ? 1 : 0;
                 if (error) return (task.failed ? task.failed : listener_.on_failure)(*error);
                 if (task.then) task.then();
             }});
}

void Workspace::watch() {
    if (retry_ && restamped(retry_->files) != retry_->files) publish({nullptr, {}, std::exchange(retry_, {})->again});
    const OpenScene::Change change = open_->poll();
    if (change == OpenScene::Change::none) return;
    bool differs = true;
    try {
        differs = open_->differs_on_disk();
    } catch (const Error&) {
        differs = true;  // reloading will say what is wrong
    }
    publish({nullptr, {}, [=, this] { listener_.on_disk_change(change, differs); }});
}

void Workspace::publish(Result result) {
    {
        const std::lock_guard lock(mutex_);
        results_.push_back(std::move(result));
    }
    wake_();
}

}  // namespace blitray
