# Android's own programs, for the scripted device's shell. What they print follows Android 14.
unset BASH_ENV

getprop() {
    if (($#)); then
        echo "$(cat "$PHONE/properties/$1" 2>/dev/null)"
    else
        (cd "$PHONE/properties" && grep -r '' | sed -E 's/^([^:]*):(.*)/[\1]: [\2]/')
    fi
}

setprop() {
    (($# == 2)) || { echo "usage: setprop NAME VALUE" >&2; return 1; }
    echo "$2" >"$PHONE/properties/$1"
}

settings() {
    if [[ $1 == list ]]; then
        (cd "$PHONE/settings" && grep -r '' | sed 's/:/=/')
    elif [[ -e $PHONE/refuses-settings ]]; then
        echo "java.lang.SecurityException: Permission denial: writing to settings" >&2
        return 255
    elif [[ $1 == put && $# == 4 ]]; then
        echo "$4" >"$PHONE/settings/$3"
    else
        [[ $1 == delete ]] && rm -f "$PHONE/settings/$3"
    fi
}

id() { [[ -e $PHONE/rooted ]] && echo 0 || echo 2000; }

# Only root may remove what lies in the system's folders for layers.
rm() {
    [[ -e $PHONE/rooted || $* != */data/local/debug/* ]] || { echo "rm: Permission denied" >&2; return 1; }
    command rm "$@"
}

pm() { ls "$PHONE/apps" | sed 's/^/package:/'; }

run-as() {
    [[ -e $PHONE/apps/$1/debuggable ]] || { echo "run-as: package not debuggable: $1" >&2; return 1; }
    (cd "$PHONE/apps/$1/data" && "${@:2}")
}

dumpsys() {
    local app=$PHONE/apps/$2
    if [[ $1 == power ]]; then
        [[ -e $PHONE/asleep ]] && echo "  mWakefulness=Asleep" || echo "  mWakefulness=Awake"
    elif [[ $1 == activity ]]; then
        echo "  mDebugApp=$(cat "$PHONE/debug-app" 2>/dev/null || echo null)/orig=null"
    elif [[ -d $app ]]; then
        echo "Activity Resolver Table:
  Non-Data Actions:
      android.intent.action.MAIN:
        5c1d2e3 $2/.Main filter 8f0a1b2
          Category: \"$(cat "$app/category")\"
      android.intent.action.VIEW:
        77aa001 $2/.Viewer\$Inner filter 9c3d4e5

Packages:
  Package [$2] (4e5f6a7):
    primaryCpuAbi=$(cat "$app/abi")
    secondaryCpuAbi=null
    flags=[ $([[ -e $app/debuggable ]] && echo DEBUGGABLE) HAS_CODE ALLOW_BACKUP ]"
    else
        echo "Unable to find package: $2"
    fi
}

process_name() { cat "$PHONE/apps/$1/process-name" 2>/dev/null || echo "$1"; }

# cmd package resolve-activity (-c CATEGORY PACKAGE | -n PACKAGE/ACTIVITY)
cmd() {
    [[ $3 == -c ]] || { echo "  processName=$(process_name "${4%/*}")"; return; }
    [[ $4 == "$(cat "$PHONE/apps/$5/category")" ]] || { echo "No activity found"; return; }
    printf 'priority=0 preferredOrder=0\nActivityInfo:\n  name=%s.Main\n  packageName=%s\n' "$5" "$5"
}

process_of() {
    local id
    id=$(cat "$PHONE/apps/$1/process" 2>/dev/null) && grep -qsv ') Z ' "/proc/$id/stat" && echo "$id"
}

ps() {
    echo "  PID NAME"
    for package in $(ls "$PHONE/apps"); do
        id=$(process_of "$package") && printf '%5d %s\n' "$id" "$package"
    done
    true
}

am() {
    case $1 in
    get-current-user) echo 0 ;;
    set-debug-app)
        [[ ! -e $PHONE/refuses-debug-app ]] || { echo "java.lang.SecurityException" >&2; return 255; }
        echo "${!#}" >"$PHONE/debug-app"
        [[ ! -e $PHONE/loose-cable ]] || mv "$PHONE/loose-cable" "$PHONE/unplugged"
        ;;
    clear-debug-app)
        rm -f "$PHONE/debug-app" "$PHONE/settings/debug_app"
        echo 0 >"$PHONE/settings/wait_for_debugger"
        ;;
    force-stop) ! id=$(process_of "$2") || kill -KILL "$id" ;;
    start)
        local package=${4%/*} activity=${4#*/}
        am force-stop "$package"
        echo "Starting: Intent { cmp=$4 }"
        if [[ $activity != "$package.Main" && $activity != "$package.Viewer\$Inner" ]]; then
            printf 'Error type 3\nError: Activity class {%s} does not exist.\n' "$4"
            return
        fi
        # The mark is for one start, after which the owner's choice holds again.
        if [[ $(cat "$PHONE/debug-app" 2>/dev/null) == "$(process_name "$package")" ]]; then
            mv "$PHONE/debug-app" "$PHONE/apps/$package/debugged"
            cp "$PHONE/settings/debug_app" "$PHONE/debug-app" 2>/dev/null
        fi
        setsid python3 "$here/zygote.py" "$package" </dev/null &>"$PHONE/logcat" &
        echo $! >"$PHONE/apps/$package/process"
        ;;
    esac
}
