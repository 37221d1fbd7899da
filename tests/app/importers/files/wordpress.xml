<?xml version="1.0" encoding="UTF-8" ?>
<rss version="2.0" xmlns:excerpt="http://wordpress.org/export/1.2/excerpt/"
  xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:dc="http://purl.org/dc/elements/1.1/"
  xmlns:wp="http://wordpress.org/export/1.2/">
<channel>
  <title>A made-up kitchen</title>
  <wp:wxr_version>1.2</wp:wxr_version>
  <item>
    <title>Salt &amp; pepper</title>
    <link>https://example.com/salt/</link>
    <dc:creator><![CDATA[ada]]></dc:creator>
    <excerpt:encoded><![CDATA[In short]]></excerpt:encoded>
    <content:encoded><![CDATA[<p>Season early.</p>]]></content:encoded>
    <wp:post_id>11</wp:post_id>
    <wp:post_date>2024-05-17 11:30:00</wp:post_date>
    <wp:post_date_gmt>2024-05-17 09:30:00</wp:post_date_gmt>
    <wp:status>publish</wp:status>
    <wp:post_type>post</wp:post_type>
    <wp:post_password></wp:post_password>
    <category domain="category" nicename="basics"><![CDATA[Basics]]></category>
    <category domain="post_tag" nicename="qa"><![CDATA[Q&amp;A]]></category>
    <category domain="post_tag" nicename="salt"><![CDATA[盐]]></category>
    <category domain="post_format" nicename="post-format-aside"><![CDATA[Aside]]></category>
  </item>
  <item>
    <title>Half an idea</title>
    <wp:post_id>12</wp:post_id>
    <wp:post_date>2024-05-17 09:30:00</wp:post_date>
    <wp:post_date_gmt>0000-00-00 00:00:00</wp:post_date_gmt>
    <wp:status>draft</wp:status>
    <wp:post_type>post</wp:post_type>
  </item>
  <item><title>Soon</title><wp:post_id>13</wp:post_id><wp:status>future</wp:status><wp:post_type>post</wp:post_type></item>
  <item><title>Diary</title><wp:post_id>14</wp:post_id><wp:status>private</wp:status><wp:post_type>post</wp:post_type></item>
  <item>
    <title>For the family</title>
    <wp:post_id>15</wp:post_id>
    <wp:status>publish</wp:status>
    <wp:post_type>post</wp:post_type>
    <wp:post_password>nutmeg</wp:post_password>
  </item>
  <item><title>Oops</title><wp:post_id>16</wp:post_id><wp:status>trash</wp:status><wp:post_type>post</wp:post_type></item>
  <item><title>Home</title><wp:post_id>17</wp:post_id><wp:status>publish</wp:status><wp:post_type>nav_menu_item</wp:post_type></item>
  <item><title>salt.jpg</title><wp:post_id>18</wp:post_id><wp:status>inherit</wp:status><wp:post_type>attachment</wp:post_type></item>
  <item><title>Salt</title><wp:post_id>19</wp:post_id><wp:status>inherit</wp:status><wp:post_type>revision</wp:post_type></item>
</channel>
</rss>
