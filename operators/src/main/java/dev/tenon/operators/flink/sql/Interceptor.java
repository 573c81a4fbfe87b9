package dev.tenon.operators.flink.sql;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import org.apache.commons.lang3.ClassUtils;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Stands between Flink and one of its own objects, for the few calls of many that matter here. */
abstract class Interceptor<T> {
  final T target;

  Interceptor(T target) {
    this.target = target;
  }

  abstract @Nullable Object intercept(Method method, Object[] arguments) throws Exception;

  /** Makes the call on the target. */
  final @Nullable Object proceed(Method method, Object[] arguments) throws Exception {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      ExceptionUtils.rethrowException(e.getTargetException());
      throw e;
    }
  }

  /** An object with the target's interfaces, whose calls come here. */
  @SuppressWarnings("unchecked") // T is one of those
  final T proxy() {
    Class<?> type = target.getClass();
    return (T)
        Proxy.newProxyInstance(
            type.getClassLoader(),
            ClassUtils.getAllInterfaces(type).stream()
                .filter(face -> Modifier.isPublic(face.getModifiers()))
                .toArray(Class<?>[]::new),
            (proxy, method, arguments) -> intercept(method, arguments));
  }
}
