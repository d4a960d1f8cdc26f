#pragma once

#include <array>
#include <filesystem>
#include <stdexcept>
#include <string>

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tilesim {

/// One tab of headless Chromium. It speaks the DevTools protocol on descriptors 3 and 4, where each
/// message is JSON and ends in a zero byte.
class Browser {
 public:
  using Json = nlohmann::json;

  /// The script runs in each page, before its own.
  Browser(const std::filesystem::path& home, const std::string& script) {
    const std::string command =
        "cd '" + home.string() + "'; HOME=$PWD exec chromium " +
        (geteuid() == 0 ? "--no-sandbox " : "") +
        "--headless --disable-gpu --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync --hide-scrollbars --user-data-dir=profile "
        "--remote-debugging-pipe >chromium.log 2>&1";
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw std::runtime_error("cannot make a socket");
    process_ = fork();
    if (process_ == 0) {
      const int spare = fcntl(ends[1], F_DUPFD_CLOEXEC, 5);
      dup2(spare, 3);
      dup2(spare, 4);
      execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
      _exit(127);
    }
    close(ends[1]);
    socket_ = ends[0];
    const timeval patience{.tv_sec = 300};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);

    const Json tab = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
    session_ = call("Target.attachToTarget", {{"targetId", tab}, {"flatten", true}})["sessionId"];
    call("Page.enable");
    call("Page.addScriptToEvaluateOnNewDocument", {{"source", script}});
  }
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  /// Chromium quits when its pipe closes.
  ~Browser() {
    close(socket_);
    waitpid(process_, nullptr, 0);
  }

  Json call(const std::string& method, const Json& parameters = Json::object()) {
    Json message = {{"id", ++calls_}, {"method", method}, {"params", parameters}};
    if (!session_.empty()) message["sessionId"] = session_;
    const std::string text = message.dump();
    send(socket_, text.c_str(), text.size() + 1, MSG_NOSIGNAL);
    Json reply = receive();
    while (reply["id"] != calls_) reply = receive();
    if (reply.contains("error")) throw std::runtime_error(method + ": " + reply.dump());
    return reply["result"];
  }

  /// What the body of a function returns.
  Json evaluate(const std::string& body) {
    Json reply = call("Runtime.evaluate", {{"expression", "(async () => {" + body + "})()"},
                                           {"returnByValue", true},
                                           {"awaitPromise", true}});
    if (reply.contains("exceptionDetails"))
      throw std::runtime_error(reply["exceptionDetails"].dump());
    return reply["result"]["value"];
  }

  void open(const std::filesystem::path& file) {
    load("Page.navigate", {{"url", "file://" + file.string()}});
  }

  void goBack() {
    const Json history = call("Page.getNavigationHistory");
    const Json& entry = history["entries"][history["currentIndex"].get<std::size_t>() - 1];
    load("Page.navigateToHistoryEntry", {{"entryId", entry["id"]}});
  }

 private:
  void load(const std::string& method, const Json& parameters) {
    hasLoaded_ = false;
    call(method, parameters);
    while (!hasLoaded_) receive();
  }

  Json receive() {
    while (unread_.find('\0') == std::string::npos) {
      std::array<char, 4096> piece{};
      const ssize_t count = recv(socket_, piece.data(), piece.size(), 0);
      if (count <= 0) throw std::runtime_error("Chromium did not answer");
      unread_.append(piece.data(), count);
    }
    const std::size_t end = unread_.find('\0');
    Json message = Json::parse(unread_.substr(0, end));
    unread_.erase(0, end + 1);
    hasLoaded_ |= message["method"] == "Page.loadEventFired";
    return message;
  }

  pid_t process_ = 0;
  int socket_ = -1;
  int calls_ = 0;
  std::string session_;
  std::string unread_;
  bool hasLoaded_ = false;
};

}  // namespace tilesim
