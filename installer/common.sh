# shellcheck shell=bash disable=SC2034,SC2154
# What ./millrace and ./dev share. The caller sets $root. Nothing here writes to standard output.

WINDOW_PACKAGES=(libgtk-3-0 libxtst6 libxxf86vm1 libgl1 fonts-dejavu-core fonts-inter)

fail() {
    echo "millrace: $*" >&2
    exit 1
}

is_installed() {
    # Newer releases ship some libraries under a name that ends in t64. The query fails for whichever name is unknown.
    [[ $(dpkg-query -W -f='${Status}\n' "$1" "$1t64" 2>/dev/null) == *'ok installed'* ]]
}

# Installs the Debian packages that are missing if it may, and else prints the line that does.
need_packages() {
    command -v apt-get >/dev/null || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        sudo -n true 2>/dev/null || fail "Some packages are missing. Run: sudo apt-get install ${missing[*]}"
        as_root=(sudo -n)
    fi
    echo "Installing ${missing[*]}" >&2
    local log
    log=$({ "${as_root[@]}" apt-get update -qq || true; } 2>&1 &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" 2>&1) ||
        fail "$log"$'\n'"That failed. Run: sudo apt-get install ${missing[*]}"
}

use_installed_jdk() {
    local home
    for home in "${JAVA_HOME:-}" /usr/lib/jvm/* /opt/java/* /Library/Java/JavaVirtualMachines/*/Contents/Home \
        "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/* "/c/Program Files"/{Eclipse\ Adoptium,Java,Microsoft}/*; do
        if [[ -x $home/bin/javac && -r $home/release && $(<"$home/release") == *'JAVA_VERSION="25'[.\"]* ]]; then
            export JAVA_HOME=$home
            return 0
        fi
    done
    return 1
}

find_jdk() {
    use_installed_jdk && return 0
    if apt-cache show openjdk-25-jdk >/dev/null 2>&1; then
        need_packages openjdk-25-jdk
    fi
    use_installed_jdk || fail "JDK 25 was not found. Install one, such as Eclipse Temurin 25, or set JAVA_HOME to it."
}

maven() {
    command -v mvn >/dev/null || need_packages maven
    command -v mvn >/dev/null || fail "Maven was not found. Install Maven 3.8 or later."
    (cd "$root" && MAVEN_OPTS="--sun-misc-unsafe-memory-access=allow --enable-native-access=ALL-UNNAMED ${MAVEN_OPTS:-}" mvn -B "$@" </dev/null)
}

is_built() {
    local stamp=$root/app/target/built
    [[ -f $stamp && -z $(cd "$root" && find pom.xml {engine,app}/{pom.xml,src/main} fxml icons -newer "$stamp" -print -quit) ]]
}

# Runs a Maven build that packages the app, and notes which sources it saw.
build_with() {
    mkdir -p "$root/app/target"
    rm -rf "$root"/app/target/{built,lib,fx,start.aot,window.aot}
    touch "$root/app/target/building"
    maven "$@" || return
    mv "$root/app/target/building" "$root/app/target/built"
}

# Runs a launcher once, so that the JVM can record the classes that it needs. That halves the time of a short command.
# A cache named window.aot also covers the window, and needs a display.
record_start() {
    local cache=$1 home rehearse=
    shift
    if [[ $cache == */window.aot* ]]; then rehearse=--rehearse; fi
    home=$(mktemp -d)
    XDG_DATA_HOME=$home JAVA_TOOL_OPTIONS="\"-XX:AOTCacheOutput=$cache\"" "$@" demo --seconds 1 $rehearse >/dev/null 2>&1 </dev/null || true
    rm -rf "$home"
    # The JVM ignores a cache that it cannot use, so an empty one only stops us from trying again.
    touch "$cache"
}

# Sets $java to the command that runs the built app.
set_java() {
    local target=$root/app/target
    java=("$JAVA_HOME/bin/java" "@$root/installer/jvm.options" -p "$target/fx" -cp "$target/millrace-app.jar:$target/lib/*")
}

# Also records the start cache that is named: start.aot or window.aot.
build_if_needed() {
    local cache=$root/app/target/$1
    is_built && [[ -f $cache ]] && return 0
    mkdir -p "$root/app/target"
    (
        # Two commands started together must not build over each other.
        if command -v flock >/dev/null; then flock 9; fi
        if ! is_built; then
            if [[ -t 2 ]]; then echo "Building Millrace…" >&2; fi
            log=$(build_with -q -Dquick -Dmaven.test.skip -pl app -am package 2>&1) || fail "$log"$'\n'"The build failed."
        fi
        if [[ ! -f $cache ]]; then
            if [[ -t 2 ]]; then echo "Preparing a quick start…" >&2; fi
            set_java
            record_start "$cache.new" "${java[@]}" dev.millrace.app.Main
            mv "$cache.new" "$cache"
        fi
    ) 9>"$root/app/target/build.lock"
}
