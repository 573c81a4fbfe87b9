# shellcheck shell=bash disable=SC2154
# Ends both launchers by replacing the shell with the JVM.
# Needs: home (holds examples/), classpath, cache (a folder to write to),
# job_jar (what --cluster sends).

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
command -v "$java" >/dev/null || { echo "error: Tenon needs Java 17 or newer; install it or set JAVA_HOME" >&2; exit 1; }

# Java 17 decodes arguments and file names by the locale, and the C locale knows only ASCII.
case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in C | POSIX) export LC_ALL=C.UTF-8 ;; esac

options=(
  -XX:+UseParallelGC -XX:MaxRAMPercentage=40 -XX:-UsePerfData
  # The heap grows only while collecting takes over 5% of the time; new memory costs more than that.
  -XX:GCTimeRatio=19
  # Loading Flink's classes would otherwise set off full collections.
  -XX:MetaspaceSize=128m
  # The optimizing compiler would spend seconds on code that is hot only while a job starts.
  -XX:Tier4InvocationThreshold=100000 -XX:Tier4CompileThreshold=200000 -XX:Tier4BackEdgeThreshold=200000
  # The JVM's own warnings would go to standard output, among the rows.
  -Xlog:disable -XX:+DisplayVMOutputToStderr
  --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED
  # For Arrow.
  --add-opens=java.base/java.nio=ALL-UNNAMED
  -Dfile.encoding=UTF-8 "-Dtenon.home=$home" "-Dtenon.job-jar=$job_jar"
  -cp "$classpath${TENON_CLASSPATH:+:$TENON_CLASSPATH}"
)

# Nearly all objects die at once, so a young generation of gigabytes would only take memory.
case ${1:-} in
  # In time order it holds only its keys. This ties both generations to what is live, however long it runs.
  asof) options+=(-XX:MaxHeapFreeRatio=65) ;;
  *) options+=(-XX:NewRatio=31 -XX:NewSize=64m) ;;
esac

# Hash tables are read at random, which huge pages make faster. Some kernels give them only on request.
if grep -qsF '[madvise]' /sys/kernel/mm/transparent_hugepage/enabled; then options+=(-XX:+UseTransparentHugePages); fi

# An archive of the classes that a small join loads takes about a second off every start.
archive=$cache/classes-$({ echo "$classpath"; ls -lLi "$(command -v "$java")"; } | cksum | cut -d' ' -f1).jsa
if [ ! -e "$archive" ] && mkdir -p "$cache" 2>/dev/null && [ -w "$cache" ]; then
  "$java" "${options[@]}" "-XX:ArchiveClassesAtExit=$archive.$$" dev.tenon.jobs.cli.Main \
    asof "$home/examples/files/trades.csv" "$home/examples/files/quotes.csv" --on time --by ticker \
    -o "$archive.$$.parquet" </dev/null >/dev/null 2>&1 || : >"$archive.$$"
  rm -f "$archive.$$.parquet"
  mv -f "$archive.$$" "$archive" 2>/dev/null || :
fi
if [ -s "$archive" ]; then options+=("-XX:SharedArchiveFile=$archive"); fi

terminals=
if [ -t 1 ]; then terminals+=1; fi
if [ -t 2 ]; then terminals+=2; fi
read -ra extra <<<"${TENON_JAVA_OPTS:-}"
exec "$java" "${options[@]}" "-Dtenon.terminals=$terminals" ${extra[@]+"${extra[@]}"} dev.tenon.jobs.cli.Main "$@"
