package dev.tenon.operators.group;

import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.live.keyed.WriteBackCache;
import dev.tenon.operators.memory.HeapBudget;
import dev.tenon.operators.rows.RowView;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The first stage over a changing table, keyed by its rows' keys. State is each row's member, so
 * that a change can say what leaves which group. If order 1 of trader a goes from 10 to 2, a gets
 * one delta with both; if it moves to trader b, each gets one. A delete frees the member.
 */
final class MembersOperator extends AbstractStreamOperator<MembershipChange>
    implements OneInputStreamOperator<MembershipChange, MembershipChange> {
  private static final long serialVersionUID = 1L;
  private static final byte[] NONE = new byte[0];

  private final MemberLayout layout;
  private final long cacheBytes;
  private transient HeapBudget.Share heap;
  private transient WriteBackCache<EncodedKey, byte[]> members;
  private transient RowView view;
  private transient KeyBuffer scratch;

  MembersOperator(MemberLayout layout, long cacheBytes) {
    this.layout = layout;
    this.cacheBytes = cacheBytes;
  }

  @Override
  public void open() {
    ValueState<byte[]> state =
        getRuntimeContext()
            .getState(new ValueStateDescriptor<>("members", BytePrimitiveArraySerializer.INSTANCE));
    heap = HeapBudget.forCaches(cacheBytes, 1);
    members = new WriteBackCache<>(new StoredMembers(state), heap);
    view = layout.newView();
    scratch = new KeyBuffer();
  }

  /** The cache sets Flink's key when it needs the state. */
  @Override
  public boolean hasKeyContext1() {
    return false;
  }

  @Override
  public void processElement(StreamRecord<MembershipChange> element) throws IOException {
    EncodedKey row = element.getValue().key();
    byte[] added = element.getValue().added();
    byte[] old = members.get(row);
    byte[] removed = old.length == 0 ? null : old;
    if (Arrays.equals(removed, added)) {
      return;
    }
    members.put(row, added == null ? NONE : added);
    EncodedKey from = groupOf(removed);
    EncodedKey to = groupOf(added);
    if (from != null && !from.equals(to)) {
      output.collect(new StreamRecord<>(new MembershipChange(from, removed, null)));
      removed = null;
    }
    if (to != null) {
      output.collect(new StreamRecord<>(new MembershipChange(to, removed, added)));
    }
  }

  private @Nullable EncodedKey groupOf(byte @Nullable [] member) {
    return member == null ? null : layout.groupOf(view.of(member), scratch);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws IOException {
    members.flush();
  }

  private final class StoredMembers implements WriteBackCache.Backing<EncodedKey, byte[]> {
    private final ValueState<byte[]> state;

    StoredMembers(ValueState<byte[]> state) {
      this.state = state;
    }

    @Override
    public byte[] load(EncodedKey row) throws IOException {
      setCurrentKey(row);
      byte[] member = state.value();
      return member == null ? NONE : member;
    }

    @Override
    public void store(EncodedKey row, byte[] member) throws IOException {
      setCurrentKey(row);
      if (member.length == 0) {
        state.clear();
      } else {
        state.update(member);
      }
    }

    @Override
    public long bytes(byte[] member) {
      return member.length;
    }
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(heap);
    super.close();
  }
}
