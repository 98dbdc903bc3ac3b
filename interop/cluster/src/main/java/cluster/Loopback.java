package cluster;

import static net.bytebuddy.matcher.ElementMatchers.named;
import static net.bytebuddy.matcher.ElementMatchers.takesArguments;

import java.lang.instrument.Instrumentation;
import java.net.InetAddress;
import net.bytebuddy.agent.builder.AgentBuilder;
import net.bytebuddy.asm.Advice;

/**
 * A Java agent that makes every server listen on loopback only. The shuffle handler and the
 * application master have no setting for that, and the cluster runs any command that it is sent.
 */
public final class Loopback {
  public static void premain(String unused, Instrumentation jvm) {
    new AgentBuilder.Default()
        .disableClassFormatChanges()
        .with(AgentBuilder.RedefinitionStrategy.RETRANSFORMATION)
        .ignore(type -> !type.getName().equals("sun.nio.ch.Net"))
        .type(named("sun.nio.ch.Net"))
        .transform((net, type, loader, module, domain) -> net.visit(Advice.to(Loopback.class).on(named("bind").and(takesArguments(4)))))
        .installOn(jvm);
  }

  @Advice.OnMethodEnter
  static void bind(@Advice.Argument(value = 2, readOnly = false) InetAddress address) {
    if (address.isAnyLocalAddress()) {
      address = InetAddress.getLoopbackAddress();
    }
  }
}
