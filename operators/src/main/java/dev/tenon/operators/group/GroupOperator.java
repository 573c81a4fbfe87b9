package dev.tenon.operators.group;

import dev.tenon.operators.aggregate.RetractableAccumulators;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.live.SignalOperator;
import dev.tenon.operators.live.SlicedWork;
import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.live.keyed.KeyedPublication;
import dev.tenon.operators.memory.HeapBudget;
import dev.tenon.operators.rows.RowView;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.util.IOUtils;

/**
 * Keeps each group's aggregates and the row that it last sent. A delta is applied whole, so when an
 * order of 10 becomes one of 2, a total of 15 goes straight to 7. A row goes out if it differs from
 * the last: at once, or with conflation an interval after the first change that has not gone out.
 * Nothing does before the input is loaded. A group without members is deleted, and freed.
 */
final class GroupOperator extends SignalOperator<Change>
    implements OneInputStreamOperator<MembershipChange, Change>,
        Triggerable<EncodedKey, VoidNamespace> {
  private static final long serialVersionUID = 1L;

  private final LiveStep step;
  private final MemberLayout layout;
  private final TableSchema result;
  private final long conflationMillis;
  private final long cacheBytes;
  private transient HeapBudget.Share heap;
  private transient GroupStore groups;
  private transient KeyedPublication publication;
  private transient SlicedWork publishing;
  private transient InternalTimerService<VoidNamespace> timers;
  private transient RowView members;
  private transient RowView labels;
  private transient RowWriter writer;
  private transient KeyBuffer order;
  private transient Tally rowsOut;
  private transient boolean owesLoaded;

  GroupOperator(LiveStep step, MemberLayout layout, Duration conflation, long cacheBytes) {
    this.step = step;
    this.layout = layout;
    this.result = layout.group().result();
    this.conflationMillis = conflation.toMillis();
    this.cacheBytes = cacheBytes;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    heap = HeapBudget.forCaches(cacheBytes, 2);
    groups = new GroupStore(getKeyedStateBackend(), context.getKeyedStateStore(), layout, heap);
    publication =
        new KeyedPublication(
            step,
            context,
            getKeyedStateBackend(),
            getRuntimeContext().getTaskInfo().getMaxNumberOfParallelSubtasks(),
            GroupStore.GROUPS,
            this::publish);
  }

  @Override
  public void open() {
    members = layout.newView();
    labels = new RowView(result.width());
    writer = new RowWriter(result);
    order = new KeyBuffer();
    rowsOut = Tally.open(getRuntimeContext(), step.name(), Tally.What.ROWS_OUT);
    timers = getInternalTimerService("conflation", VoidNamespaceSerializer.INSTANCE, this);
    publishing = new SlicedWork(getProcessingTimeService(), this::publishMore);
    if (publication.isOwing()) {
      publishing.startSoon();
    }
  }

  /** The store sets Flink's key when it needs the state. */
  @Override
  public boolean hasKeyContext1() {
    return false;
  }

  @Override
  public void processElement(StreamRecord<MembershipChange> element) throws Exception {
    MembershipChange delta = element.getValue();
    publication.beforeChange(delta.key());
    GroupStore.Entry group = groups.get(delta.key());
    if (delta.removed() != null) {
      BinaryRowData member = members.of(delta.removed());
      layout.orderOf(member, order);
      ((RetractableAccumulators) group.summary).remove(member, order);
      group.members--;
    }
    if (delta.added() != null) {
      add(members.of(delta.added()), group);
    }
    if (publication.isLive() && conflationMillis == 0) {
      sendIfChanged(group);
    } else if (publication.isLive() && !group.waits) {
      group.waits = true;
      setCurrentKey(group.key);
      timers.registerProcessingTimeTimer(
          VoidNamespace.INSTANCE, timers.currentProcessingTime() + conflationMillis);
    }
    groups.put(group);
  }

  private void add(BinaryRowData member, GroupStore.Entry group) {
    if (group.label.length == 0) {
      group.label = withByColumns(member).toBytes();
    }
    layout.orderOf(member, order);
    if (!layout.changes()) {
      order.putShortest(group.members); // computed rows have no offset
    }
    group.summary.add(member, order);
    group.members++;
  }

  /** Starts a result row. Members and result rows both begin with the by columns. */
  private RowWriter withByColumns(BinaryRowData row) {
    writer.start();
    for (int field = 0; field < result.key().size(); field++) {
      writer.copy(field, row, field);
    }
    return writer;
  }

  private void sendIfChanged(GroupStore.Entry group) {
    byte[] row = group.members == 0 ? GroupStore.NO_ROW : rowOf(group);
    if (!Arrays.equals(row, group.sent)) {
      group.sent = row;
      send(row.length == 0 ? Change.delete(group.label) : Change.put(row));
    }
  }

  /** While a sum does not fit its type, the group has no row, so no older one stands in for it. */
  private byte[] rowOf(GroupStore.Entry group) {
    try {
      layout
          .group()
          .finish(group.summary, withByColumns(labels.of(group.label)), result.key().size());
      return writer.toBytes();
    } catch (UserException e) {
      output.collect(
          Reject.TAG,
          new StreamRecord<>(
              Reject.of(e.getMessage(), step.name(), result, Change.put(group.label))));
      return GroupStore.NO_ROW;
    }
  }

  private void send(Change change) {
    rowsOut.add(1);
    output.collect(new StreamRecord<>(change));
  }

  @Override
  public void onProcessingTime(InternalTimer<EncodedKey, VoidNamespace> timer) throws Exception {
    sendWaiting(timer.getKey());
  }

  @Override
  public void onEventTime(InternalTimer<EncodedKey, VoidNamespace> timer) {}

  private void sendWaiting(EncodedKey key) throws Exception {
    publication.beforeChange(key);
    GroupStore.Entry group = groups.get(key);
    group.waits = false;
    sendIfChanged(group);
    groups.put(group);
  }

  /** Sends a group's first row, or for a later consumer the row that the others have. */
  private void publish(EncodedKey key, int history) throws IOException {
    GroupStore.Entry group = groups.get(key);
    if (history == 0) {
      sendIfChanged(group);
      groups.put(group);
    } else if (group.sent.length > 0) {
      send(new Change(Change.Kind.PUT, group.sent, -1, -1, history));
    }
  }

  @Override
  protected void onLoaded(int input) throws Exception {
    owesLoaded = true;
    endLoad();
    publishing.start();
  }

  private void endLoad() throws IOException {
    if (!publication.isLive()) {
      groups.flush();
      publication.begin();
    }
  }

  private SlicedWork.Rest publishMore() throws Exception {
    SlicedWork.Rest rest = publication.sendMore();
    if (rest == SlicedWork.Rest.NONE && owesLoaded) {
      owesLoaded = false;
      output.collect(new StreamRecord<>(Change.LOADED));
    }
    return rest;
  }

  /** The input has ended, and timers will not run again. */
  @Override
  public void finish() throws Exception {
    endLoad();
    while (publishMore() != SlicedWork.Rest.NONE) {}
    List<EncodedKey> waiting = new ArrayList<>();
    timers.forEachProcessingTimeTimer(
        (namespace, time) -> waiting.add((EncodedKey) getCurrentKey()));
    for (EncodedKey key : waiting) {
      sendWaiting(key);
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    groups.flush();
    publication.snapshot();
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(heap);
    super.close();
    if (publication != null) {
      publication.close();
    }
  }
}
