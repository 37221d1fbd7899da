<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>A made-up kitchen</title>
  <author><name>ada</name></author>
  <entry>
    <id>https://example.com/salt/</id>
    <title>Salt &amp; pepper</title>
    <link href="https://example.com/salt/"/>
    <published>2024-05-17T09:30:00Z</published>
    <updated>2024-06-01T00:00:00Z</updated>
    <category term="basics"/>
    <category term="yan" label="盐"/>
    <content type="html">&lt;p&gt;Season early.&lt;/p&gt;</content>
  </entry>
</feed>
