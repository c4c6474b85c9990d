import { Template } from "@huggingface/jinja";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Jinja } from "../../src/llm/llama/jinja.ts";

test.each([
  "{% for m in messages %}{{ '<' + m['role'] + '>' + m['content'] + '\n' }}{% endfor %}",
  "{% for m in messages %}{% if loop.first and m.role != 'system' %}S{% endif %}{{ m.content }}{% endfor %}",
  "{% for m in messages %}{{ m.content | trim }}{% endfor %}",
  "{% for m in messages %}{% if 'a' in m.content %}!{% endif %}{{ m.content }}{% endfor %}",
  "{% for m in messages %}{{ m.content.replace('a', 'b') }}{% endfor %}",
  "{% for m in messages %}{% set c = m.content %}{% if c == 'a' %}!{% endif %}{{ c }}{% endfor %}",
  "{% for m in messages %}{{ m.content }}{{ m.content }}{% endfor %}",
  "{{ messages[0].content }}",
  "{% for m in messages %}{% if m['content'] == 'a' %}!{% endif %}{{ m.content }}{% endfor %}",
  "{% for m in messages %}{% if m.role == 'x' %}{% elif m.content %}!{% endif %}{{ m.content }}{% endfor %}",
])("keeping a frame never changes what %s renders", (source) => {
  const jinja = new Jinja(new Template(source), {});
  const message = fc.record({
    role: fc.constantFrom("system", "user"),
    content: fc.constantFrom("a", " b ", "", "$&"),
  });
  fc.assert(
    fc.property(fc.array(message, { minLength: 1, maxLength: 2 }), (messages: any) => {
      expect(jinja.render(messages)).toBe(new Template(source).render({ messages }));
    }),
    { seed: 1 },
  );
});
