<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:dc="http://purl.org/dc/elements/1.1/">
<channel>
  <title>A made-up kitchen</title>
  <item>
    <title>Salt &amp; pepper</title>
    <link>https://example.com/salt/</link>
    <dc:creator>ada</dc:creator>
    <pubDate>Fri, 17 May 2024 11:30:00 +0200</pubDate>
    <category>basics</category>
    <category>盐</category>
    <description>In short</description>
    <content:encoded><![CDATA[<p>Season early.</p>]]></content:encoded>
  </item>
</channel>
</rss>
